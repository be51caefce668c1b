// The supervisor of a `-p` run answers to the `rimz` command that waits for it, over Node's channel between the two.
import type { ChildProcess } from "node:child_process";
import type { RimzError } from "../../base/errors.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { endChildren, endProcessTree, exitCodeOf, INTERRUPT_GRACE_MS } from "../../base/processes.ts";
import type { ConfinedCommand } from "../confine.ts";

export type Report = { warning: string } | { failure: Pick<RimzError, "code" | "message" | "hint" | "stack"> };

/** The agent's own time to stop, and some to publish its work. After that, the supervisor's watchdog does it. */
const GIVE_UP_MS = INTERRUPT_GRACE_MS + 2000;

export function reportToCaller(report: Report): Promise<unknown> {
  return new Promise((sent) => process.send?.(report, sent));
}

/** Ends the set-up or the program on the caller's signal, and the run with the caller. */
export function followCaller({ isolation }: ConfinedCommand, program: () => ChildProcess | undefined): void {
  process.once("disconnect", () => process.exit(1));
  catchInterrupts((signal) => {
    setTimeout(() => process.exit(exitCodeOf(null, signal)), GIVE_UP_MS);
    const { pid, exitCode, signalCode } = program() ?? {};
    // An engine's client would quit on a signal and report success, so it is only killed, if it lingers.
    const firstSignal = isolation.mode === "docker" ? "SIGCONT" : signal;
    if (pid === undefined) void endChildren(process.pid, { firstSignal: signal });
    else if ((exitCode ?? signalCode) === null)
      void endProcessTree(pid, { firstSignal, graceMs: INTERRUPT_GRACE_MS, sparesCleanUp: true });
  });
}

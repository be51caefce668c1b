// `rimz run`: a slot of the pool for as long as one command takes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf, RimzError } from "../base/errors.ts";
import { findProgram } from "../base/files.ts";
import { endProcessTree, exitCodeOf, INTERRUPT_GRACE_MS, INTERRUPTS, sendSignal } from "../base/processes.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { Context } from "../worktree/context.ts";
import { treeEnvironment } from "../worktree/hooks.ts";
import { enterSlot, type SlotRequest } from "../worktree/pool/get.ts";
import { type Reclaimed, reclaimTree } from "../worktree/reclaim.ts";

export interface SlotRun {
  exitCode: number;
  /** Absent if the slot could not be checked. */
  reclaimed: Reclaimed | undefined;
}

export async function runInSlot(
  context: Context,
  [program = "", ...args]: string[],
  request: SlotRequest,
  onStart: () => void,
): Promise<SlotRun> {
  // A relative path means a file of the slot, so only a bare name can be looked up beforehand.
  if (!program.includes("/") && !findProgram(program)) throw notFound(program, "it is not on PATH");

  // Signals are held from here on, so that none can come between taking the slot and giving it back.
  let interrupted: NodeJS.Signals | undefined;
  let forward: ((signal: NodeJS.Signals) => void) | undefined;
  const onSignal = (signal: NodeJS.Signals) => (forward ? forward(signal) : (interrupted = signal));
  for (const signal of INTERRUPTS) process.on(signal, onSignal);

  const { tree, branch, release } = await enterSlot(context, {
    ...request,
    holder: `rimz run ${program}`,
    holderKind: "run",
  });
  const run = `${process.pid}-${Date.now()}`;
  const tag = `RIMZ_RUN=${run}`;
  const env = {
    ...inheritedEnvironment(),
    ...treeEnvironment(tree, branch),
    RIMZ_CHANNEL: tree.name,
    RIMZ_RUN: run,
    PWD: tree.path,
  };

  async function execute(): Promise<number> {
    if (interrupted) return exitCodeOf(null, interrupted);
    onStart();
    // It stays in this process group, so that it can use the terminal.
    const child = spawn(program, args, { cwd: tree.path, env, stdio: "inherit" });
    const { pid } = child;
    if (pid === undefined) throw notFound(program, messageOf((await once(child, "error"))[0]));
    forward = (signal) => {
      // The keyboard's signals have reached it already, and an interactive program lives on after them.
      if (signal === "SIGTERM" || signal === "SIGHUP")
        void endProcessTree(pid, { tag, firstSignal: signal, graceMs: INTERRUPT_GRACE_MS });
      else if (!process.stdin.isTTY) sendSignal(pid, signal);
    };
    await once(child, "exit");
    await endProcessTree(pid, { tag });
    return exitCodeOf(child.exitCode, child.signalCode);
  }

  const outcome = await execute().then(
    (exitCode) => ({ exitCode }),
    (error: unknown) => ({ error }),
  );
  release();
  const reclaimed = await reclaimTree(context, tree).catch((error: unknown) => {
    context.reporter.warn(`${tree.name} was not reset: ${messageOf(error)}`);
    return undefined;
  });
  for (const signal of INTERRUPTS) process.off(signal, onSignal);
  if ("error" in outcome) throw outcome.error;
  return { exitCode: outcome.exitCode, reclaimed };
}

function notFound(program: string, reason: string): RimzError {
  return new RimzError(
    "NOT_FOUND",
    `\`${program}\` could not be started: ${reason}`,
    "for a shell command line, use: rimz run -- sh -c '...'",
  );
}

// A headless launch has nothing to do while its agent runs, so it is the agent's supervisor itself. That spares each
// run a second Node process, which would take as long to start as all the rest of the confinement.
import { existsSync } from "node:fs";
import { type Finished, type Foreground, runInForeground } from "../base/child/foreground.ts";
import type { Program } from "../base/child/program.ts";
import { catchInterrupts } from "../base/interrupts.ts";
import { endChildren, exitCodeOf, INTERRUPT_GRACE_MS, replaceEnvironment } from "../base/processes.ts";
import type { Reporter } from "../base/reporter.ts";
import type { ConfinedCommand } from "../sandbox/confine.ts";

/** The agent's own time to stop, and some to publish its work. After that, the supervisor's watchdog does it. */
const GIVE_UP_MS = INTERRUPT_GRACE_MS + 2000;

export async function runConfinedOnPipes(
  plan: ConfinedCommand,
  program: Program,
  manner: Foreground,
  reporter: Reporter,
): Promise<Finished> {
  const { supervise } = await import("../sandbox/supervisor/supervise.ts");
  const own = { cwd: process.cwd(), env: { ...process.env } };
  const unsignalled = plan.isolation.mode === "docker";
  let output = "";
  let isSettingUp = true;
  let givingUp: NodeJS.Timeout | undefined;
  const interrupt = (signal: NodeJS.Signals) => {
    if (isSettingUp) void endChildren(process.pid, { firstSignal: signal });
    givingUp ??= setTimeout(() => process.exit(exitCodeOf(null, signal)), GIVE_UP_MS);
  };
  const releaseInterrupts = catchInterrupts(interrupt);

  // A supervisor takes the program's folder and environment from its own.
  process.chdir(program.cwd);
  replaceEnvironment(program.env);
  try {
    const exitCode = await supervise(plan, reporter, async ({ argv, env }, onSpawn) => {
      isSettingUp = false;
      const finished = await runInForeground({ argv, cwd: "/", env }, { ...manner, unsignalled, onSpawn });
      output = finished.output;
      return finished.exitCode;
    });
    return { exitCode, output };
  } finally {
    releaseInterrupts();
    clearTimeout(givingUp);
    replaceEnvironment(own.env);
    if (existsSync(own.cwd)) process.chdir(own.cwd);
  }
}

// A headless launch has nothing to do while its agent runs, so it is the agent's supervisor itself. That spares each
// run a second Node process, which would take as long to start as all the rest of the confinement.
import { existsSync } from "node:fs";
import type { Reporter } from "../base/reporter.ts";
import type { Plan } from "../sandbox/confine.ts";
import { type Finished, type PipeOptions, runOnPipes } from "./foreground.ts";

export async function runConfinedOnPipes(plan: Plan, options: PipeOptions, reporter: Reporter): Promise<Finished> {
  const { supervise } = await import("../sandbox/supervise.ts");
  const own = { cwd: process.cwd(), env: { ...process.env } };
  const unsignalled = plan.isolation.mode === "docker";
  let output = "";
  // A supervisor takes the program's folder and environment from its own.
  process.chdir(options.cwd);
  replaceEnvironment(options.env);
  try {
    const exitCode = await supervise(plan, reporter, async ({ argv, env }, onSpawn) => {
      const finished = await runOnPipes(argv, { cwd: "/", env, capture: options.capture, unsignalled, onSpawn });
      output = finished.output;
      return finished.exitCode;
    });
    return { exitCode, output };
  } finally {
    replaceEnvironment(own.env);
    if (existsSync(own.cwd)) process.chdir(own.cwd);
  }
}

function replaceEnvironment(env: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
}

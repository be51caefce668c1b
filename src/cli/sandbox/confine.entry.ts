// The program that `confine` wraps around a command line: confine.js JSON PROGRAM ARGS...
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { EXIT_CODES, toRimzError } from "../../base/errors.ts";
import { exitCodeOf } from "../../base/processes.ts";
import { printable } from "../../base/text.ts";
import type { ConfinedCommand } from "../../sandbox/confine.ts";
import type { Invocation } from "../../sandbox/isolator.ts";
import { followCaller, reportToCaller } from "../../sandbox/supervisor/caller.ts";
import { supervise } from "../../sandbox/supervisor/supervise.ts";

const hasCaller = process.send !== undefined;
let child: ChildProcess | undefined;

// The terminal may have closed by the time there is something to say.
const say = (line: string) =>
  process.stderr.on("error", () => {}).write(`${line.split("\n").map(printable).join("\n")}\n`);

void main(process.argv.slice(2))
  .catch(explain)
  .then((exitCode) => process.exit(exitCode));

async function main([json = "", ...argv]: string[]): Promise<number> {
  const command: ConfinedCommand = { ...JSON.parse(json), argv };
  if (hasCaller) followCaller(command, () => child);
  const warn = (warning: string) => void (hasCaller ? reportToCaller({ warning }) : say(`rimz: ${warning}`));
  return supervise(command, { warn, step() {} }, run);
}

/** Not execa, whose loading would slow the start of every confined program. */
async function run({ argv: [program = "", ...args], env }: Invocation, onSpawn: (pid: number) => void) {
  child = spawn(program, args, { env, stdio: "inherit" });
  if (child.pid) onSpawn(child.pid);
  await once(child, "exit");
  return exitCodeOf(child.exitCode, child.signalCode);
}

async function explain(error: unknown): Promise<number> {
  const { code, message, hint } = toRimzError(error);
  const stack = error instanceof Error ? error.stack : undefined;
  if (hasCaller) await reportToCaller({ failure: { code, message, hint, stack } });
  else say(`error: ${message}\nhint: ${hint}${process.env.RIMZ_DEBUG && stack ? `\n${stack}` : ""}`);
  return EXIT_CODES[code];
}

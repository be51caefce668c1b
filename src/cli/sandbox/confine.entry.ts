// The program that `confine` wraps around a command line: confine.js JSON PROGRAM ARGS...
import { spawn } from "node:child_process";
import { once } from "node:events";
import { EXIT_CODES, toRimzError } from "../../base/errors.ts";
import { exitCodeOf } from "../../base/processes.ts";
import { printable } from "../../base/text.ts";
import { parseConfined } from "../../sandbox/confine.ts";
import type { Invocation } from "../../sandbox/isolator.ts";
import { supervise } from "../../sandbox/supervisor/supervise.ts";

// The terminal may have closed by the time there is something to say.
const say = (line: string) =>
  process.stderr.on("error", () => {}).write(`${line.split("\n").map(printable).join("\n")}\n`);

void main(process.argv.slice(2))
  .catch(explain)
  .then((exitCode) => process.exit(exitCode));

async function main([json = "", ...argv]: string[]): Promise<number> {
  return supervise(parseConfined(json, argv), { warn: (message) => say(`rimz: ${message}`), step() {} }, run);
}

async function run({ argv: [program = "", ...args], env }: Invocation, onSpawn: (pid: number) => void) {
  const child = spawn(program, args, { env, stdio: "inherit" });
  if (child.pid) onSpawn(child.pid);
  await once(child, "exit");
  return exitCodeOf(child.exitCode, child.signalCode);
}

function explain(error: unknown): number {
  const { code, message, hint } = toRimzError(error);
  say(`error: ${message}\nhint: ${hint}`);
  if (process.env.RIMZ_DEBUG && error instanceof Error) say(error.stack ?? "");
  return EXIT_CODES[code];
}

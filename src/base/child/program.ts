import { spawnSync } from "node:child_process";
import { hasCode, tooLongToStart } from "../errors.ts";

export interface Program {
  argv: readonly string[];
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
}

/** Linux refuses to start a program with a longer argument, or a longer `NAME=value`. */
export const LONGEST_ARGUMENT = 128 * 1024 - 1;

/** Names what is too long, which the system's own refusal does not. */
export function requireFitting({ argv, env }: Omit<Program, "cwd">): void {
  const isTooLong = (text: string) => process.platform === "linux" && Buffer.byteLength(text) > LONGEST_ARGUMENT;
  const variable = Object.keys(env).find((name) => isTooLong(`${name}=${env[name]}`));
  if (variable) throw tooLongToStart(`the variable ${variable}, at over 128 KB,`);
  if (argv.some(isTooLong)) throw tooLongToStart(`an argument of \`${argv[0]}\`, at over 128 KB,`);
  if (isTooLongInAll(argv, env)) throw tooLongToStart("a command line with its environment");
}

/** Every system takes 128 KB. Past that, the limit follows `ulimit -s`, so an empty script tries it. */
function isTooLongInAll(argv: Program["argv"], env: Program["env"]): boolean {
  if (Buffer.byteLength(JSON.stringify([argv, env])) <= LONGEST_ARGUMENT) return false;
  return hasCode(spawnSync("/bin/sh", ["-c", ":", ...argv], { env, stdio: "ignore" }).error, "E2BIG");
}

// The program that `confine` wraps around a command line: confine.js PLAN PROGRAM ARGS...
import { EXIT_CODES, toRimzError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import type { Plan } from "../../sandbox/confine.ts";
import { supervise } from "../../sandbox/supervise.ts";

// The terminal may have closed by the time there is something to say.
const say = (line: string) =>
  process.stderr.on("error", () => {}).write(`${line.split("\n").map(printable).join("\n")}\n`);

const [written = "", ...argv] = process.argv.slice(2);
const plan: Plan = { ...JSON.parse(written), argv };

void supervise(plan, { warn: (message) => say(`rimz: ${message}`), step() {} })
  .catch(explain)
  .then((exitCode) => process.exit(exitCode));

function explain(error: unknown): number {
  const { code, message, hint } = toRimzError(error);
  say(`error: ${argv[0]} was not started in ${plan.isolation.mode} isolation: ${message}\nhint: ${hint}`);
  if (process.env.RIMZ_DEBUG && error instanceof Error) say(error.stack ?? "");
  return EXIT_CODES[code];
}

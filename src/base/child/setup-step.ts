// A hook or an install, whose output is shown only if it fails.
import { stripVTControlCharacters } from "node:util";
import type { Capture, Ending } from "./captured.ts";

export interface Failure extends Pick<Ending, "timedOut" | "reason"> {
  /** The telling part of what it printed, indented under `stdout:` and `stderr:` and led by a newline. */
  output: string;
}

const KEPT_BYTES = 256 * 1024;
const SHOWN = { fromCause: 15, last: 30, lineLength: 1000 };

const ERROR = /\berror\b|\bERR[_!]|\bfatal\b|×/i;
/** npm follows the cause with the command's summary and a hundred lines of its options. */
const NPM_USAGE = /^npm (?:error|ERR!) .*\nnpm \S+ ?\nnpm \S+ Usage:\n[^]*?Run "npm help .*\n?/m;

/** Returns how it failed, if it did. */
export async function runSetupStep(
  timeoutMs: number,
  run: (capture: Capture) => Promise<Ending>,
): Promise<Failure | undefined> {
  const tails = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  const keep = (name: keyof typeof tails) => (bytes: Buffer) => {
    tails[name] = Buffer.concat([tails[name], bytes]).subarray(-KEPT_BYTES);
  };
  const { exitCode, timedOut, reason } = await run({
    limit: { ms: timeoutMs },
    output: [keep("stdout"), keep("stderr")],
    daemons: "spare",
  });
  if (exitCode === 0 && !timedOut) return undefined;
  const lines = Object.entries(tails).flatMap(([name, tail]) => {
    const text = stripVTControlCharacters(tail.toString()).replace(NPM_USAGE, "").trimEnd();
    return text ? [`${name}:`, ...excerpt(text.split("\n"))] : [];
  });
  return { timedOut, reason, output: lines.map((line) => `\n  ${line}`).join("") };
}

/** The last lines, after the first error if that came earlier: a stack trace or a build's summary may follow the cause. */
function excerpt(lines: string[]): string[] {
  const earlier = lines.slice(0, -SHOWN.last);
  const cause = earlier.findIndex((line) => ERROR.test(line));
  const opening = cause < 0 ? [] : earlier.slice(cause, cause + SHOWN.fromCause);
  const gap = cause >= 0 && cause + opening.length < earlier.length ? ["…"] : [];
  return [...opening, ...gap, ...lines.slice(-SHOWN.last)].map((line) => line.slice(0, SHOWN.lineLength));
}

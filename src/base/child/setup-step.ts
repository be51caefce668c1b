// A hook or an install, whose output is shown only if it fails.
import type { Capture, Ending } from "./captured.ts";

export interface Failure extends Pick<Ending, "timedOut" | "reason"> {
  /** The end of what it printed, indented under `stdout:` and `stderr:` and led by a newline. */
  output: string;
}

const TAIL_BYTES = 4096;
const TAIL_LINES = 30;

/** Returns how it failed, if it did. */
export async function runSetupStep(
  timeoutMs: number,
  run: (capture: Capture) => Promise<Ending>,
): Promise<Failure | undefined> {
  const tails = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  const keep = (name: keyof typeof tails) => (bytes: Buffer) => {
    tails[name] = Buffer.concat([tails[name], bytes]).subarray(-TAIL_BYTES);
  };
  const { exitCode, timedOut, reason } = await run({
    limit: { ms: timeoutMs },
    output: [keep("stdout"), keep("stderr")],
    daemons: "spare",
  });
  if (exitCode === 0 && !timedOut) return undefined;
  const lines = Object.entries(tails).flatMap(([name, tail]) => {
    const text = tail.toString().trimEnd();
    return text ? [`${name}:`, ...text.split("\n").slice(-TAIL_LINES)] : [];
  });
  return { timedOut, reason, output: lines.map((line) => `\n  ${line}`).join("") };
}

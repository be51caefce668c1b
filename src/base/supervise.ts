import { LONGEST_TIMER } from "./duration.ts";
import { messageOf } from "./errors.ts";
import { onInterrupt } from "./interrupts.ts";
import { sendSignal } from "./processes.ts";

export interface Supervision {
  cwd: string;
  env: Record<string, string>;
  timeoutMs: number;
}

export interface Failure {
  timedOut: boolean;
  /** How it ended, such as `exit status: 3`. */
  reason: string;
  /** The end of what it printed, indented under `stdout:` and `stderr:` and led by a newline. */
  output: string;
}

const TAIL_BYTES = 4096;
const TAIL_LINES = 30;

/**
 * Runs a setup step in a process group of its own, with no input and its output captured. It counts as running until
 * its output closes, and the timeout kills the whole group. Returns how it failed, if it did.
 */
export async function supervise(
  program: string,
  args: string[],
  { cwd, env, timeoutMs }: Supervision,
): Promise<Failure | undefined> {
  const { execa } = await import("execa");
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdin: "ignore",
    detached: true,
    buffer: false,
    reject: false,
  });
  const tails = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].on(
      "data",
      (chunk: Buffer) => (tails[name] = Buffer.concat([tails[name], chunk]).subarray(-TAIL_BYTES)),
    );
  }

  const killGroup = () => child.pid && sendSignal(-child.pid, "SIGKILL");
  let timedOut = false;
  const timer = setTimeout(
    () => {
      timedOut = true;
      killGroup();
      // Something that left the group may still hold the pipes.
      child.stdout.destroy();
      child.stderr.destroy();
    },
    Math.min(timeoutMs, LONGEST_TIMER),
  );

  // Ctrl-C does not reach another group, so pass it on and then let it take its usual course.
  const stopListening = onInterrupt(killGroup);

  const { exitCode, signal, cause } = await child;
  clearTimeout(timer);
  stopListening();
  if (exitCode === 0 && !timedOut) return undefined;

  const ending = signal
    ? `killed by ${signal}`
    : exitCode === undefined
      ? messageOf(cause)
      : `exit status: ${exitCode}`;
  const output = Object.entries(tails).flatMap(([name, tail]) => {
    const text = tail.toString().trimEnd();
    return text ? [`${name}:`, ...text.split("\n").slice(-TAIL_LINES)] : [];
  });
  return {
    timedOut,
    reason: timedOut ? `timed out after ${timeoutMs / 1000}s` : ending,
    output: output.map((line) => `\n  ${line}`).join(""),
  };
}

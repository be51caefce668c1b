// Runs a program unattended: in a process group of its own, with no input, a time limit, and its output captured.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { LONGEST_TIMER } from "../duration.ts";
import { toRimzError } from "../errors.ts";
import { scratchFolder } from "../files.ts";
import { onInterrupt } from "../interrupts.ts";
import { endProcessTree, exitCodeOf, sendSignal } from "../processes.ts";
import { type Program, requireFitting } from "./program.ts";

type Listener = (bytes: Buffer) => void;

export interface Capture {
  /** Counted from the start, or from the time that `since` gives, which may move on. */
  limit: { ms: number; since?: () => Promise<number> };
  /** One listener gets both streams, in the order in which they were written. */
  output: [both: Listener] | [stdout: Listener, stderr: Listener];
  /** With `spare`, it counts as running until its output closes, and what it leaves in the background lives on. */
  daemons: "end" | "spare";
  /** A `NAME=value` to add to the environment, by which daemons are found. By default, one of its own. */
  tag?: string | undefined;
  /** Ends it politely. Without this, an interrupt of the caller kills it, since Ctrl-C does not reach another group. */
  stop?: AbortSignal | undefined;
}

export interface Ending {
  exitCode: number;
  timedOut: boolean;
  /** How it ended, for people, such as `exit status: 3`. */
  reason: string;
}

/** Something that escaped, with neither the group nor the tag, may hold a pipe open for ever. */
const DRAIN_MS = 1000;

export async function runCaptured(
  { argv: [program = "", ...args], cwd, env }: Program,
  { limit, output, daemons, tag = `RIMZ_RUN=${randomUUID()}`, stop }: Capture,
): Promise<Ending> {
  stop?.throwIfAborted();
  requireFitting({ argv: [program, ...args], env });
  const { execa } = await import("execa");
  const pipes = await openPipes(output);
  // Execa takes any open descriptor, though its types know only the standard ones.
  const [stdout, stderr = stdout] = pipes.map(({ writer }) => writer as 1);
  const drained = Promise.all(pipes.map(({ reader }) => once(reader, "close")));
  const [name = "", value] = tag.split("=");
  const options = { cwd, env: { ...env, [name]: value }, extendEnv: false, detached: true, reject: false };
  const child = execa(program, args, { ...options, stdin: "ignore", stdout, stderr });
  for (const { writer } of pipes) closeSync(writer);

  const { pid } = child;
  const over = new AbortController();
  const stopListening = stop || !pid ? undefined : onInterrupt(() => sendSignal(-pid, "SIGKILL"));
  try {
    const finished = daemons === "spare" ? Promise.all([child, drained]) : child;
    const signal = AbortSignal.any([over.signal, ...(stop ? [stop] : [])]);
    const timedOut = await Promise.race([finished.then(() => false), reach(limit, signal)]);
    if (pid && (daemons === "end" || timedOut || stop?.aborted)) await endProcessTree(pid, { tag });
    await Promise.race([drained, delay(DRAIN_MS, undefined, { ref: false })]);

    const { exitCode, signal: killer, cause } = await child;
    const ending = killer
      ? `killed by ${killer}`
      : exitCode === undefined
        ? toRimzError(cause).message
        : `exit status: ${exitCode}`;
    return {
      exitCode: exitCodeOf(exitCode, killer),
      timedOut,
      reason: timedOut ? `timed out after ${limit.ms / 1000}s` : ending,
    };
  } finally {
    stopListening?.();
    over.abort();
    for (const { reader } of pipes) reader.destroy();
  }
}

/** True once the limit has passed, and false if `signal` comes first. */
async function reach({ ms, since }: Capture["limit"], signal: AbortSignal): Promise<boolean> {
  for (let from = Date.now(); Date.now() < from + ms;) {
    if (!(await delay(Math.min(from + ms - Date.now(), LONGEST_TIMER), true, { signal }).catch(() => false)))
      return false;
    from = Math.max(from, (await since?.()) ?? from);
  }
  return true;
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. */
async function openPipes(listeners: Listener[]): Promise<{ reader: Socket; writer: number }[]> {
  const { execa } = await import("execa");
  using folder = scratchFolder();
  const pathOf = (index: number) => join(folder.path, String(index));
  await execa("mkfifo", [...listeners.keys()].map(pathOf), { cwd: folder.path });
  return listeners.map((listener, index) => {
    const fd = openSync(pathOf(index), constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(pathOf(index), constants.O_WRONLY);
    return { writer, reader: new Socket({ fd, writable: false }).on("data", listener) };
  });
}

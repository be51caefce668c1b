// One supervised program: a process group of its own, no input, a time limit, and no descendant left at the end.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { LONGEST_TIMER } from "../../base/duration.ts";
import { endProcessTree, exitCodeOf } from "../../base/processes.ts";

export interface Step {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** A `NAME=value` to add to the environment, by which daemons are found. */
  tag: string;
  /** Counted from the start, or from the time that `since` gives, which may move on. */
  limit: { ms: number; since?: () => Promise<number> };
  stop?: AbortSignal | undefined;
  onOutput?: ((bytes: Buffer) => void) | undefined;
}

export interface Ending {
  exitCode: number;
  timedOut: boolean;
}

/** Something that escaped, with neither the group nor the tag, may hold the pipe open for ever. */
const DRAIN_MS = 1000;

export async function runStep({ argv, cwd, env, tag, limit, stop, onOutput }: Step): Promise<Ending> {
  stop?.throwIfAborted();
  const [program = "", ...args] = argv;
  const [name = "", value] = tag.split("=");
  const { reader, writer } = await openPipe();
  const drained = new Promise((resolve) => reader.once("close", resolve));
  reader.on("data", (bytes: Buffer) => onOutput?.(bytes));

  const over = new AbortController();
  try {
    const stdio = ["ignore" as const, writer, writer];
    const child = spawn(program, args, { cwd, env: { ...env, [name]: value }, detached: true, stdio });
    const exited = once(child, "exit");
    closeSync(writer);
    const signal = AbortSignal.any([over.signal, ...(stop ? [stop] : [])]);
    const timedOut = await Promise.race([exited.then(() => false), reach(limit, signal)]);
    if (child.pid) await endProcessTree(child.pid, { tag });
    await Promise.race([Promise.all([exited, drained]), delay(DRAIN_MS, undefined, { ref: false })]);
    return { exitCode: exitCodeOf(child.exitCode, child.signalCode), timedOut };
  } finally {
    over.abort();
    reader.destroy();
  }
}

/** True once the limit has passed, and false if `signal` comes first. */
async function reach({ ms, since }: Step["limit"], signal: AbortSignal): Promise<boolean> {
  for (let from = Date.now(); Date.now() < from + ms;) {
    if (!(await delay(Math.min(from + ms - Date.now(), LONGEST_TIMER), true, { signal }).catch(() => false)))
      return false;
    from = Math.max(from, (await since?.()) ?? from);
  }
  return true;
}

/** Node's own pipes are sockets, on which `echo > /dev/stderr` fails. One pipe also keeps both streams in order. */
async function openPipe(): Promise<{ reader: Socket; writer: number }> {
  const folder = mkdtempSync(join(tmpdir(), "rimz-pipe-"));
  try {
    const path = join(folder, "pipe");
    await promisify(execFile)("mkfifo", [path]);
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return { writer: openSync(path, constants.O_WRONLY), reader: new Socket({ fd, writable: false }) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

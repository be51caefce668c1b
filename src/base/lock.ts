// A lock is a folder with one file in it, named after its owner. Renaming a folder onto another succeeds only while
// the other is absent or empty, so taking a lock is atomic, and so is breaking a dead owner's: delete that one file.
// Lock libraries judge staleness by age instead, which either stalls after a crash or breaks a slow, live owner.
import { mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, RimzError } from "./errors.ts";
import { namesIn } from "./files.ts";
import { isRunning, thisProcess } from "./processes.ts";

interface LockOptions {
  /** What the lock guards, for the error. */
  what: string;
  waitMs?: number;
  onWait?: () => void;
}

/** Runs `work` while no other process, and no other call in this one, holds the lock at `path`. */
export async function withLock<T>(
  path: string,
  { what, waitMs = 120_000, onWait }: LockOptions,
  work: () => T | Promise<T>,
): Promise<T> {
  const { pid, started } = thisProcess();
  const claim = `${pid}-${started}`;
  const deadline = Date.now() + waitMs;
  for (let pause = 4; ; pause = Math.min(pause * 1.5, 60)) {
    const owner = lockOwner(path);
    if (owner === undefined && tryLock(path, claim)) break;
    if (owner !== undefined && Date.now() >= deadline) {
      throw new RimzError(
        "LOCK_HELD",
        `${what} is busy: process ${owner} is working on it`,
        "try again once that has finished",
      );
    }
    onWait?.();
    await delay(pause * (0.5 + Math.random()));
  }
  try {
    return await work();
  } finally {
    rmSync(join(path, claim), { force: true });
    ifEmpty(() => rmdirSync(path));
  }
}

/** The pid of the live process that holds the lock. A dead owner's claim is cleared. */
export function lockOwner(path: string): number | undefined {
  for (const claim of namesIn(path)) {
    const [pid, started = ""] = claim.split("-");
    if (isRunning({ pid: Number(pid), started })) return Number(pid);
    rmSync(join(path, claim), { force: true });
  }
  return undefined;
}

function tryLock(path: string, claim: string): boolean {
  const draft = `${path}.${claim}`;
  try {
    mkdirSync(draft, { recursive: true, mode: 0o700 });
    writeFileSync(join(draft, claim), "");
    return ifEmpty(() => renameSync(draft, path));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** False when another process reached the folder first. */
function ifEmpty(change: () => void): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (hasCode(error, "ENOTEMPTY", "EEXIST", "ENOENT")) return false;
    throw error;
  }
}

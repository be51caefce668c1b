// A lock is a folder with one file in it, named after its owner. Renaming a folder onto another succeeds only while
// the other is absent or empty, so taking a lock is atomic, and so is breaking a dead owner's: delete that one file.
// Lock libraries judge staleness by age instead, which either stalls after a crash or breaks a slow, live owner.
import { mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, RimzError } from "./errors.ts";
import { namesIn } from "./files.ts";
import { presenceOf, thisProcess } from "./processes.ts";
import { shellLine } from "./text.ts";

interface LockOptions {
  /** What the lock guards, for the error. */
  what: string;
  waitMs?: number;
  onWait?: () => void;
  /** The caller knows by other means that an owner in another PID namespace has ended. */
  overridesUnseen?: boolean;
}

interface Owner {
  pid: number;
  /** It is in another PID namespace, and is presumed alive. */
  isUnseen: boolean;
}

/** Such an owner may have ended long ago, and only the user can tell. */
const UNSEEN_PATIENCE_MS = 10_000;

/** Runs `work` while no other process, and no other call in this one, holds the lock at `path`. */
export async function withLock<T>(
  path: string,
  { what, waitMs = 120_000, onWait, overridesUnseen }: LockOptions,
  work: () => T | Promise<T>,
): Promise<T> {
  const { pid, started } = thisProcess();
  const claim = `${pid}-${started}`;
  const start = Date.now();
  let unseenSince: number | undefined;
  for (let pause = 4; ; pause = Math.min(pause * 1.5, 60)) {
    const owner = lockOwner(path, { overridesUnseen });
    if (owner === undefined && tryLock(path, claim)) break;
    unseenSince = owner?.isUnseen ? (unseenSince ?? Date.now()) : undefined;
    if (owner && (Date.now() >= start + waitMs || Date.now() >= (unseenSince ?? Infinity) + UNSEEN_PATIENCE_MS))
      throw lockHeld(path, what, owner);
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

/** For work that can be left to whoever holds its lock. */
export function unlessLocked<T>(locked: Promise<T>): Promise<T | undefined> {
  return locked.catch((error: unknown) => {
    if (hasCode(error, "LOCK_HELD")) return undefined;
    throw error;
  });
}

/** The process that holds the lock. A dead owner's claim is cleared. */
export function lockOwner(path: string, { overridesUnseen = false } = {}): Owner | undefined {
  for (const claim of namesIn(path)) {
    const [pid, started = ""] = claim.split("-");
    const presence = presenceOf({ pid: Number(pid), started });
    if (presence === "running" || (presence === "unseen" && !overridesUnseen))
      return { pid: Number(pid), isUnseen: presence === "unseen" };
    rmSync(join(path, claim), { force: true });
  }
  return undefined;
}

function lockHeld(path: string, what: string, { pid, isUnseen }: Owner): RimzError {
  if (!isUnseen)
    return new RimzError(
      "LOCK_HELD",
      `${what} is busy: process ${pid} is working on it`,
      "try again once that has finished",
    );
  return new RimzError(
    "LOCK_HELD",
    `${what} is locked by process ${pid} of another container or its host, which cannot be seen from here`,
    `try again once that has finished; if it has ended, run \`${shellLine(["rm", "-r", path])}\``,
  );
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

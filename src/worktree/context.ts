import { join } from "node:path";
import { withLock } from "../base/lock.ts";
import type { Reporter } from "../base/reporter.ts";
import type { Config } from "../config/load.ts";
import type { Repository } from "../git/repository.ts";

/** What every operation on trees needs. */
export interface Context {
  repo: Repository;
  config: Config;
  reporter: Reporter;
}

/** Longer than the slowest thing that a lock is held for by default, a ten-minute hook. */
const PATIENCE_MS = 15 * 60_000;

/** A path in rimz's own folder of the repository's git directory. */
export function statePath(repo: Pick<Repository, "commonDir">, ...parts: string[]): string {
  return join(repo.commonDir, "rimz", ...parts);
}

export function treeLockPath(repo: Repository, name: string): string {
  return statePath(repo, "locks/trees", name);
}

/** Held by whatever creates, enters, resets or removes the tree of this name. */
export function withTreeLock<T>(
  { repo, reporter }: Context,
  name: string,
  work: () => Promise<T>,
  waitMs = PATIENCE_MS,
): Promise<T> {
  const onWait = () => reporter.step(`waiting for another rimz that is working on ${name}`);
  return withLock(treeLockPath(repo, name), { what: `worktree \`${name}\``, waitMs, onWait }, work);
}

/**
 * Held around git commands that cannot run side by side in one repository: adding and removing registrations,
 * fetching, and writing config. Take it after a tree's lock, and never twice.
 */
export function withRepositoryLock<T>(repo: Repository, work: () => T | Promise<T>): Promise<T> {
  return withLock(statePath(repo, "locks/repository"), { what: "the repository", waitMs: PATIENCE_MS }, work);
}

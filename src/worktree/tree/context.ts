import { join } from "node:path";
import { withLock } from "../../base/lock.ts";
import type { Reporter } from "../../base/reporter.ts";
import type { Config } from "../../config/load.ts";
import type { Repository } from "../../git/repository.ts";

/** What every operation on trees needs. */
export interface Context {
  repo: Repository;
  config: Config;
  reporter: Reporter;
}

/** For what no setting bears on. */
export type Reading = Pick<Context, "repo" | "reporter">;

export const mergeJournalPath = (repo: Repository) => statePath(repo, "merge.json");

/** Longer than the slowest thing that a lock is held for by default, a ten-minute hook. */
export const LOCK_PATIENCE_MS = 15 * 60_000;

/** A path in rimz's own folder of the repository's git directory. */
export function statePath(repo: Pick<Repository, "commonDir">, ...parts: string[]): string {
  return join(repo.commonDir, "rimz", ...parts);
}

export function treeLockPath(repo: Repository, name: string): string {
  return statePath(repo, "locks/trees", name);
}

/**
 * Held around git commands that cannot run side by side in one repository: adding and removing registrations,
 * fetching, and writing config. Take it after a tree's lock, and never twice.
 */
export function withRepositoryLock<T>(repo: Repository, work: () => T | Promise<T>): Promise<T> {
  return withLock(statePath(repo, "locks/repository"), { what: "the repository", waitMs: LOCK_PATIENCE_MS }, work);
}

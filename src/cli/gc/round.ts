// One round of `rimz gc`: each repository's upkeep, then what is left under $RIMZ_HOME.
import { rmSync } from "node:fs";
import { hasCode, toRimzError } from "../../base/errors.ts";
import type { Reporter } from "../../base/reporter.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { clearChecks } from "../../land/check/clear.ts";
import { clearDeadRooms } from "../../room/leftovers.ts";
import { sweepIsolation } from "../../sandbox/teardown.ts";
import { clearTasks } from "../../tasks/queue/prune.ts";
import { collectGarbage, type Collection } from "../../worktree/collect-garbage.ts";
import { openContext, purposeOf } from "../../worktree/open.ts";
import { repositoryFormat, repositoryRecords } from "../../worktree/register/known-repositories.ts";
import { treesFolder } from "../../worktree/tree/folder.ts";

export interface RoundOptions {
  all: boolean;
  dryRun: boolean;
  scheduled: boolean;
}

export interface Round {
  dryRun: boolean;
  repositories: (Collection & { folder: string; clearedTasks: string[] })[];
  failed: { root: string; error: string }[];
  /** Sockets and logs of rooms that are no longer running. */
  deadRooms: string[];
  /** The admin folders of vanished trees whose container and credentials were cleared. */
  isolation: string[];
  bytes: number;
}

export async function runRound({ all, dryRun, scheduled }: RoundOptions, reporter: Reporter): Promise<Round> {
  const repositories: Round["repositories"] = [];
  const failed: Round["failed"] = [];
  const collect = async (root: string) => {
    const context = await openContext(root, reporter, purposeOf(dryRun), { lenient: true });
    if (repositories.some((done) => done.root === context.repo.root)) return;
    const collection = await collectGarbage(context, { dryRun, scheduled });
    const checks = await clearChecks(context, dryRun);
    const tasks = await clearTasks(context, { dryRun, scheduled });
    repositories.push({
      ...collection,
      bytes: collection.bytes + checks + tasks.bytes,
      clearedTasks: tasks.ids,
      folder: treesFolder(context.repo, context.config),
    });
  };

  if (!all) await collect(workingFolder());
  for (const record of all ? repositoryRecords() : []) {
    let root = record;
    try {
      root = repositoryFormat.read(record)?.root ?? root;
      await collect(root);
    } catch (error) {
      // A repository that has gone is forgotten. Its next tree makes it known again.
      if (!hasCode(error, "NOT_A_REPO")) failed.push({ root, error: toRimzError(error).message });
      else if (!dryRun) rmSync(record, { force: true });
    }
  }

  const rooms = await clearDeadRooms({ dryRun });
  const isolation = await sweepIsolation({ dryRun });
  for (const note of isolation.flatMap(({ notes }) => notes)) reporter.warn(note);
  const bytes = repositories.reduce((sum, repository) => sum + repository.bytes, rooms.bytes);
  return {
    dryRun,
    repositories,
    failed,
    deadRooms: rooms.paths,
    isolation: isolation.map(({ adminDir }) => adminDir),
    bytes,
  };
}

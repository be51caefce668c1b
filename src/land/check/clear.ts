// What `gc` does about checks.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt, isNearlyFull, namesIn } from "../../base/files.ts";
import { lockOwner, unlessLocked } from "../../base/lock.ts";
import { lastUseOf, removeScratch } from "../../worktree/scratch.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { conditionOf, listTrees } from "../../worktree/tree/trees.ts";
import { FileListing } from "../../worktree/undo/file-listing.ts";
import { rebasesFolder } from "../build/rebase.ts";
import { clearResults } from "./results.ts";
import { jobsFolder, landLockPath } from "./run.ts";

/** A checkout that is in daily use stays warm. */
const UNUSED_AFTER_MS = 7 * 86_400_000;

/** Clears old results, checkouts that no check has used lately, and what killed rebases left. Returns the bytes. */
export async function clearChecks(context: Context, dryRun: boolean): Promise<number> {
  const { repo } = context;
  const isRunning = [...namesIn(jobsFolder(repo)).map((job) => join(jobsFolder(repo), job)), landLockPath(repo)].some(
    (lock) => lockOwner(lock),
  );
  let bytes = isRunning ? 0 : clearResults(repo, dryRun);
  const isUnused = (time: number) => time < Date.now() - UNUSED_AFTER_MS;
  for (const tree of listTrees(repo, { scratch: true })) {
    if (!tree.marker || !(isUnused(lastUseOf(tree)) || isNearlyFull(repo.commonDir) || conditionOf(tree) !== "intact"))
      continue;
    bytes += new FileListing(tree.path).bytes();
    if (!dryRun) await unlessLocked(removeScratch(context, tree));
  }
  for (const path of namesIn(rebasesFolder(repo)).map((name) => join(rebasesFolder(repo), name)))
    if (!dryRun && isUnused(entryAt(path)?.mtimeMs ?? Infinity)) rmSync(path, { recursive: true, force: true });
  return bytes;
}

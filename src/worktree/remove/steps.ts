// What a removal does on disk. Unregistering the tree is the point of no return: before it a removal that was killed is
// put back, and after it finished. Each step can be repeated.
import { renameSync, rmSync, type Stats } from "node:fs";
import { basename, join, relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { entryAt, namesIn, readText, replaceFile } from "../../base/files.ts";
import { processTable } from "../../base/process-table/index.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { type RawPath, toRaw } from "../../git/raw-paths.ts";
import { hasBeenConfined, type TreePaths } from "../../sandbox/paths.ts";
import type { Teardown } from "../../sandbox/teardown.ts";
import { deleteJudgedBranch } from "../gate/branch.ts";
import { treePathsOf } from "../gate/isolation.ts";
import type { TreeReport } from "../gate/report.ts";
import { runHook } from "../hooks.ts";
import { dropPullRequestLeftovers } from "../register/fork-remote.ts";
import { forgetLocked } from "../register/git-crypt.ts";
import { removePushGuard } from "../register/push-guard.ts";
import { type Context, type Reading, statePath, withRepositoryLock } from "../tree/context.ts";
import { trimExcludes } from "../tree/excludes.ts";
import { isStrangers } from "../tree/marker.ts";
import { readTree, treeAt } from "../tree/trees.ts";
import { type Deletable, deleteSaved, emptyRegenerable } from "../undo/delete-saved.ts";
import { FileListing } from "../undo/file-listing.ts";
import { asidePath, dropSaved, fileRecord, readSaved, type Saved } from "../undo/records.ts";

const LOCK_REASON = "rimz is removing it; if that was interrupted, `rimz worktree list` puts it back";

const adminDirOf = ({ repo }: Reading, { record }: Saved) =>
  join(repo.commonDir, "worktrees", basename(record.admin_dir));
const unregisteredPath = ({ folder }: Saved) => join(folder, "admin");

/**
 * Renames the folder aside, so that a late write by its path misses it. `git worktree prune` would take that for a
 * deleted tree, so it is locked first. False, with nothing changed, if somebody has just locked it.
 */
export function setAside(saved: Saved, { condition, keepReasons }: TreeReport): boolean {
  const lock = join(saved.record.admin_dir, "locked");
  if (!entryAt(lock)) replaceFile(lock, LOCK_REASON, { mode: 0o644 });
  else if (!keepReasons.includes("locked")) return false;
  if (condition !== "missing") renameSync(saved.record.path, asidePath(saved));
  return true;
}

export async function putBack(context: Reading, saved: Saved): Promise<void> {
  const aside = asidePath(saved);
  const { path } = saved.record;
  if (entryAt(aside)) {
    // A writer that makes its own folders may have started a new one at the old path. Neither may be lost.
    if (namesIn(path).length > 0) {
      renameSync(path, join(aside, `written-during-removal-${saved.id}`));
      context.reporter.warn(
        `files that were written to ${path} meanwhile are now in its folder written-during-removal-${saved.id}`,
      );
    }
    renameSync(aside, path);
  }
  const lock = join(adminDirOf(context, saved), "locked");
  if (readText(lock) === LOCK_REASON) rmSync(lock);
  await dropSaved(context.repo, saved);
}

/** One rename, where `git worktree remove` would delete a file at a time, and take a stranger's folder at that path too. */
export function unregister({ repo }: Context, saved: Saved): Promise<void> {
  return withRepositoryLock(repo, () => renameSync(saved.record.admin_dir, unregisteredPath(saved)));
}

/** Clears a tree's container and credentials. Null for a tree that was never confined. */
export async function tearDown(tree: TreePaths, movedTo = tree.adminDir): Promise<Teardown | null> {
  return hasBeenConfined(movedTo) ? (await import("../../sandbox/teardown.ts")).tearDownIsolation(tree, movedTo) : null;
}

export async function finishRemoval(context: Context, saved: Saved, deletable: Deletable) {
  const { repo, reporter } = context;
  const { name, path, admin_dir: adminDir, marker, branch, own_branch: ownBranch } = saved.record;
  const showStep = () => reporter.step(`deleting ${name}`);
  showStep();
  const teardown = await tearDown(treePathsOf(context, { name, path, adminDir }), unregisteredPath(saved));
  // Uncollected work that could not be moved out stays with the record.
  if (!hasBeenConfined(unregisteredPath(saved))) rmSync(unregisteredPath(saved), { recursive: true, force: true });
  try {
    await emptyRegenerable(deletable);
    if (!deleteSaved({ ...deletable, onFolder: showStep }))
      reporter.warn(
        `files of ${name} that are still being written stay in ${deletable.root}; a restore brings them back`,
      );
  } catch (error) {
    reporter.warn(`${name} is saved, but some of it could not be deleted: ${messageOf(error)}`);
  }

  // In a copy of a repository, the path still leads to the original's tree, whose setup the hook would undo.
  const failure = gitDirOf(path)
    ? undefined
    : await runHook(context, "removed", treeAt(path, adminDir, marker), branch ?? marker.branch);
  if (failure) reporter.warn(failure.message);
  await removePushGuard(context, marker);
  if (isStrangers(marker)) await forgetLocked(repo, adminDir);
  await trimExcludes(repo);
  const fate = await deleteJudgedBranch(context, ownBranch);
  if (marker.from_pr !== null) await withRepositoryLock(repo, () => dropPullRequestLeftovers(repo));
  fileRecord(context, saved);
  return { branch: fate, teardown };
}

/** Puts back a killed removal, or files a killed reset's record. Returns one that can only be finished. Needs the tree's lock. */
export async function putBackInterrupted(context: Reading, id: string): Promise<Saved | undefined> {
  const folder = statePath(context.repo, "removing", id);
  const saved = readSaved(folder);
  if (!saved) {
    if (entryAt(folder)) await dropSaved(context.repo, { id, folder });
    return undefined;
  }
  const { complete, kind, marker } = saved.record;
  const tree = readTree(adminDirOf(context, saved));
  const isRegistered = tree && (tree.marker?.created_at ?? marker.created_at) === marker.created_at;
  if (complete && ["reset", "refreshed"].includes(kind)) fileRecord(context, saved);
  else if (complete && !isRegistered) return saved;
  else await putBack(context, saved);
  return undefined;
}

/** Puts back or finishes a killed removal. Needs the tree's lock. */
export async function recoverRemoval(context: Context, id: string): Promise<void> {
  const saved = await putBackInterrupted(context, id);
  if (!saved) return;
  // The listing went with the process, so a file counts as saved if it is older than the removal.
  const begunAt = Date.parse(saved.record.removed_at);
  const open = new Set(processTable.filesBeingWritten().map(({ path }) => toRaw(relative(asidePath(saved), path))));
  const isSaved = (path: RawPath, { ctimeMs }: Stats) => ctimeMs < begunAt && !open.has(path);
  const root = asidePath(saved);
  const regenerable = new FileListing(root).withoutRepositories(saved.record.unsaved.map(toRaw));
  await finishRemoval(context, saved, { root, isSaved, regenerable });
}

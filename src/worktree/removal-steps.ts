// What a removal does on disk. Each step can be repeated, so that a removal that was killed can be picked up again.
import { execFile } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { hasCode, messageOf } from "../base/errors.ts";
import { entryAt, namesIn, readText, replaceFile } from "../base/files.ts";
import { git } from "../git/run.ts";
import { choicePath, hasBeenConfined, type TreeSite } from "../sandbox/site.ts";
import type { Teardown } from "../sandbox/teardown.ts";
import { type Context, statePath, withRepositoryLock, withTreeLock } from "./context.ts";
import { removePushGuard } from "./create/push-guard.ts";
import { type BranchFate, settleBranch } from "./gate/branch.ts";
import { siteOf } from "./gate/confinement.ts";
import { describeHookFailure, runHook } from "./hooks.ts";
import { dropPullRequestLeftovers } from "./pull-request/push-back.ts";
import { type Condition, gitDirOf, readTree, registeredPath } from "./trees.ts";
import { dropSaved, readSaved, type Saved } from "./undo/records.ts";
import { fileRecord } from "./undo/save.ts";

/** Puts back or finishes each removal whose process was killed. */
export async function recoverRemovals(context: Context): Promise<void> {
  for (const id of namesIn(statePath(context.repo, "removing"))) {
    const folder = statePath(context.repo, "removing", id);
    const recover = async () => {
      const saved = readSaved(folder);
      if (!saved) return entryAt(folder) && dropSaved(context.repo, { id, folder });
      if (!saved.record.complete) return putBack(context, saved);
      if (["reset", "refreshed"].includes(saved.record.kind)) return fileRecord(context, saved);
      await unregister(context, saved, { force: true });
      await finishRemoval(context, saved);
    };
    await withTreeLock(context, id.replace(/^\d+-/, ""), recover, 0).catch((error: unknown) => {
      if (!hasCode(error, "LOCK_HELD"))
        context.reporter.warn(`an interrupted removal could not be recovered: ${messageOf(error)}`);
    });
  }
}

/** Beside the tree, so that the rename is atomic and relative links still lead where they did. */
export function asidePath({ id, record }: Saved): string {
  return join(dirname(record.path), `.rimz-removing-${id}`);
}

export function setAside(saved: Saved, condition: Condition): string {
  if (condition !== "missing") renameSync(saved.record.path, asidePath(saved));
  return asidePath(saved);
}

export async function putBack(context: Context, saved: Saved): Promise<void> {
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
  await dropSaved(context.repo, saved);
}

/** Git may refuse, for one thing because the tree has just been locked, and then nothing is deleted. */
export async function unregister(
  context: Context,
  { record }: Saved,
  { force }: { force: boolean },
): Promise<Teardown | null> {
  const { repo } = context;
  const { name, path, admin_dir: adminDir } = record;
  const now = readTree(adminDir);
  if (now ? now.marker?.created_at !== record.marker.created_at : entryAt(path)) return null;

  const choice = readText(choicePath(adminDir));
  const teardown = await tearDown(siteOf(context, { name, path, adminDir }));
  try {
    await withRepositoryLock(repo, async () => {
      if (now && registeredPath(adminDir) === path && !entryAt(path))
        await git(repo.root, ["worktree", "remove", ...(force ? ["--force", "--force"] : []), path]);
      // Git would take a stranger's folder at that path with it, and cannot see a registration that it left half-deleted.
      else rmSync(adminDir, { recursive: true, force: true });
    });
  } catch (error) {
    // The tree stays, so it must stay confined.
    if (choice !== undefined) replaceFile(choicePath(adminDir), choice);
    throw error;
  }
  return teardown;
}

/** Clears a tree's container, credentials and choice of isolation. Null for a tree that was never confined. */
export async function tearDown(site: TreeSite): Promise<Teardown | null> {
  if (hasBeenConfined(site.adminDir)) return (await import("../sandbox/teardown.ts")).tearDownIsolation(site);
  rmSync(choicePath(site.adminDir), { force: true });
  return null;
}

export async function finishRemoval(context: Context, saved: Saved): Promise<BranchFate | null> {
  const { reporter } = context;
  const { name, path, admin_dir: adminDir, marker, branch, own_branch: ownBranch } = saved.record;
  reporter.step(`deleting ${name}`);
  await deleteFolder(asidePath(saved)).catch((error: unknown) =>
    reporter.warn(`${name} is saved, but some of it could not be deleted: ${messageOf(error)}`),
  );
  // In a copy of a repository, the path still leads to the original's tree, whose setup the hook would undo.
  const failure = gitDirOf(path)
    ? undefined
    : await runHook(context, "removed", { name, path, adminDir, marker }, branch ?? marker.branch);
  if (failure) reporter.warn(describeHookFailure("removed", failure));
  await removePushGuard(context, marker);
  const fate = await settleBranch(context, ownBranch);
  if (marker.from_pr !== null) await withRepositoryLock(context.repo, () => dropPullRequestLeftovers(context.repo));
  fileRecord(context, saved);
  return fate;
}

/** rm(1) is much faster than Node's own on a big node_modules. Go's module cache is read-only, hence the retry. */
async function deleteFolder(folder: string): Promise<void> {
  const run = promisify(execFile);
  const remove = () => run("rm", ["-rf", folder]);
  await remove().catch(() => run("chmod", ["-R", "u+rwX", folder]).then(remove));
}

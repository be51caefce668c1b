// The one routine that deletes a tree. The folder is first renamed aside, which nothing can write past by accident.
// There it is checked again and saved. Until that save is complete a failure or a crash puts the folder back, and
// after it the next command finishes the job.
import { execFile } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { hasCode, messageOf, RimzError, toRimzError } from "../base/errors.ts";
import { entryAt, namesIn } from "../base/files.ts";
import { git, runGit } from "../git/run.ts";
import { type Context, statePath, withRepositoryLock, withTreeLock } from "./context.ts";
import { removePushGuard } from "./create/push-guard.ts";
import { type Assessment, assessTree, examineContents, type Row, withKeeps } from "./gate/assess.ts";
import { type BranchFate, decideBranch, settleBranch } from "./gate/branch.ts";
import { survey } from "./gate/inventory.ts";
import * as reasons from "./gate/reasons.ts";
import type { Keep } from "./gate/reasons.ts";
import { holdersOf, scanOccupancy } from "./holders.ts";
import { describeHookFailure, runHook } from "./hooks.ts";
import { inTree, readTree, registeredPath, reread, type Tree } from "./trees.ts";
import { dropSaved, readSaved, type RestoreRecord, type Saved } from "./undo/records.ts";
import { beginRecord, fileRecord, saveTree } from "./undo/save.ts";

export interface RemoveOptions {
  /** Removes the tree whatever keeps it. It is saved all the same. */
  force?: boolean;
  /** Keeps the branch, which makes unlanded commits no reason to keep the tree. */
  park?: boolean;
  /** How long to wait for another rimz that is working on the tree. */
  waitMs?: number;
  /** A last say under the tree's lock. Throw to call the removal off. */
  check?: (tree: Tree) => void;
}

export type Removal = Removed | { outcome: "kept"; row: Row; blockers: Keep[] };

export interface Removed {
  outcome: "removed";
  row: Row;
  branch: BranchFate | null;
  /** The files that were saved for `restore`. */
  saved: string[];
  bytes: number;
  restoreId: string;
}

export function removeTree(context: Context, tree: Tree, options: RemoveOptions = {}): Promise<Removal> {
  const work = () => removeLocked(context, reread(tree), options.park ? "parked" : "removed", options);
  return withTreeLock(context, tree.name, work, options.waitMs);
}

/** Rolls back a creation or a restore that did not finish. The caller holds the tree's lock. */
export async function discardUnfinished(context: Context, tree: Tree): Promise<void> {
  const removal = await removeLocked(context, reread(tree), "unfinished", {
    force: true,
    park: tree.marker.adopted_branch,
  });
  if (
    removal.outcome === "kept" ||
    removal.saved.length > 0 ||
    removal.row.dirty ||
    removal.branch?.outcome === "forced"
  )
    return;
  if (removal.row.state !== "landed" && !removal.row.branch) return;
  await dropSaved(context.repo, {
    id: removal.restoreId,
    folder: statePath(context.repo, "removed", removal.restoreId),
  });
}

/** The reasons that stand in the way of this kind of removal. */
export function blockersOf({ keeps, state, branch, condition }: Row, { force, park }: RemoveOptions): Keep[] {
  if (force) return [];
  const aboutLanding = ({ reason, detail }: Keep) =>
    reason === "unlanded" || (state === "unknown" && detail.startsWith("cannot be proven"));
  return park && branch !== null && condition !== "unlinked" ? keeps.filter((keep) => !aboutLanding(keep)) : keeps;
}

export async function removeLocked(
  context: Context,
  tree: Tree,
  kind: RestoreRecord["kind"],
  options: RemoveOptions,
): Promise<Removal> {
  options.check?.(tree);
  const assessment = await assessTree(context, tree);
  const { row } = assessment;
  const blockers = blockersOf(row, options);
  if (blockers.length > 0) return { outcome: "kept", row, blockers };
  if (kind !== "unfinished")
    for (const { detail } of reasons.inUse(row.holders))
      context.reporter.warn(`worktree \`${tree.name}\` ${detail}; removing it anyway`);

  const begun = beginRecord(
    context,
    assessment,
    kind,
    await decideBranch(context, assessment, { force: options.force, keep: options.park }),
  );
  let result: Awaited<ReturnType<typeof setAsideAndSave>>;
  try {
    result = await setAsideAndSave(context, assessment, begun, options);
    if ("saved" in result) await unregister(context, result.saved, options);
  } catch (error) {
    await putBack(context, begun);
    const { code, message, hint } = toRimzError(error);
    throw new RimzError(code, `worktree \`${tree.name}\` was not removed: ${message}`, hint);
  }
  if ("blockers" in result) {
    await putBack(context, begun);
    return { outcome: "kept", row: withKeeps(row, result.blockers), blockers: result.blockers };
  }
  const branch = await finish(context, result.saved);
  return {
    outcome: "removed",
    row,
    branch,
    saved: result.saved.record.saved,
    bytes: result.bytes,
    restoreId: begun.id,
  };
}

/** Puts back or finishes each removal whose process was killed. */
export async function recoverRemovals(context: Context): Promise<void> {
  for (const id of namesIn(statePath(context.repo, "removing"))) {
    const folder = statePath(context.repo, "removing", id);
    const recover = async () => {
      const saved = readSaved(folder);
      if (!saved) return dropSaved(context.repo, { id, folder });
      if (!saved.record.complete) return putBack(context, saved);
      if (saved.record.kind === "reset") return void fileRecord(context, saved);
      await unregister(context, saved, { force: true });
      await finish(context, saved);
    };
    await withTreeLock(context, id.replace(/^\d+-/, ""), recover, 0).catch((error: unknown) => {
      if (!hasCode(error, "LOCK_HELD"))
        context.reporter.warn(`an interrupted removal could not be recovered: ${messageOf(error)}`);
    });
  }
}

/** Beside the tree, so that the rename is atomic and relative links still lead where they did. */
function asidePath({ id, record }: Saved): string {
  return join(dirname(record.path), `.rimz-removing-${id}`);
}

async function setAsideAndSave(
  context: Context,
  { tree, row }: Assessment<Tree>,
  begun: Saved,
  options: RemoveOptions,
): Promise<{ saved: Saved; bytes: number } | { blockers: Keep[] }> {
  const aside = { ...tree, path: asidePath(begun) };
  const present = row.condition !== "missing";
  if (present) renameSync(tree.path, aside.path);
  const { bytes, repositories } = present ? survey(aside.path) : { bytes: 0, repositories: [] };

  const { inventory, keeps } = await examineContents(context, aside, row.condition, repositories);
  const head =
    (
      await runGit(
        tree.adminDir,
        ["rev-parse", "--quiet", "--verify", "HEAD"],
        inTree({ ...tree, path: tree.adminDir }),
      )
    ).stdout
      .toString()
      .trim() || null;
  const moved = head === row.head ? [] : reasons.unknown("got a new commit while it was being removed", "try again");
  const blockers = [
    ...reasons.inUse(holdersOf(aside, scanOccupancy())),
    ...keeps.map((keep) => ({ ...keep, fix: keep.fix.replace(aside.path, tree.path) })),
    ...moved,
  ];
  if (blockers.length > 0 && !options.force) return { blockers };
  return { saved: await saveTree(context, { ...begun, record: { ...begun.record, head } }, aside, inventory), bytes };
}

async function putBack(context: Context, saved: Saved): Promise<void> {
  if (entryAt(asidePath(saved))) renameSync(asidePath(saved), saved.record.path);
  await dropSaved(context.repo, saved);
}

/** Git may refuse, for one thing because the tree has just been locked, and then nothing is deleted. */
async function unregister({ repo }: Context, { record }: Saved, { force }: RemoveOptions): Promise<void> {
  const { path, admin_dir: adminDir } = record;
  const now = readTree(adminDir);
  if (now && now.marker?.created_at !== record.marker.created_at) return;
  await withRepositoryLock(repo, async () => {
    const listed = registeredPath(adminDir) === path;
    if (now && listed && !entryAt(path))
      await git(repo.root, ["worktree", "remove", ...(force ? ["--force", "--force"] : []), path]);
    // Git would take a stranger's folder at that path with it, and cannot see a registration that it left half-deleted.
    else if (now || !entryAt(path)) rmSync(adminDir, { recursive: true, force: true });
  });
}

async function finish(context: Context, saved: Saved): Promise<BranchFate | null> {
  const { name, path, admin_dir: adminDir, marker, branch, own_branch: ownBranch } = saved.record;
  context.reporter.step(`deleting ${name}`);
  await deleteFolder(asidePath(saved)).catch((error: unknown) =>
    context.reporter.warn(`${basename(asidePath(saved))} is saved, but is still beside the trees: ${messageOf(error)}`),
  );
  // A tree that never got its files never ran `created` either.
  const failure =
    marker.phase === "building"
      ? undefined
      : await runHook(context, "removed", { name, path, adminDir, marker }, branch ?? marker.branch);
  if (failure) context.reporter.warn(describeHookFailure("removed", failure));
  await removePushGuard(context, marker);
  const fate = await settleBranch(context, ownBranch);
  fileRecord(context, saved);
  return fate;
}

/** rm(1) is several times faster than Node's own on a big node_modules. Go's module cache is read-only, hence the retry. */
async function deleteFolder(folder: string): Promise<void> {
  const run = promisify(execFile);
  const remove = () => run("rm", ["-rf", folder]);
  await remove().catch(() => run("chmod", ["-R", "u+rwX", folder]).then(remove));
}

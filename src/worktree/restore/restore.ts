// Brings a removed tree back as it was, or refuses before touching anything. The record stays until the tree is whole,
// and a restore that was cut short is finished by whatever next asks for that name.
import { join } from "node:path";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { readBranches } from "../../git/branches.ts";
import { branchRef, commitOf, currentBranch } from "../../git/queries.ts";
import { findOccupant } from "../register/plan.ts";
import { type BranchPoint, registerTree, undoBareRegistration } from "../register/register.ts";
import { branchInUse, requireFreeBranch } from "../register/start.ts";
import { discardUnfinished } from "../remove/remove.ts";
import { withTreeLock } from "../remove/tree-lock.ts";
import type { Context } from "../tree/context.ts";
import { treePath } from "../tree/folder.ts";
import { updateMarker } from "../tree/marker.ts";
import { checkName, dashed } from "../tree/names.ts";
import { conditionOf, listTrees, type Tree, treeNamed } from "../tree/trees.ts";
import { importObjects } from "../undo/objects.ts";
import {
  asidePath,
  dropSaved,
  listSaved,
  PARTS,
  type RestoreRecord,
  type Saved,
  startOf,
  withRecordLock,
  writeRecord,
} from "../undo/records.ts";
import { moveInLateFiles, prepare, refill } from "./refill.ts";

export interface Restoration {
  tree: Tree;
  branch: string | null;
  head: string;
  record: RestoreRecord;
}

export async function restoreTree(context: Context, saved: Saved, newName?: string): Promise<Restoration> {
  if (newName !== undefined) checkName(newName);
  const name = dashed(newName ?? saved.record.name);
  return withTreeLock(context, name, () => restoreLocked(context, saved, name, newName));
}

/** Finishes the restore that left this tree incomplete. Undefined if a creation did. The caller holds the tree's lock. */
export async function finishRestore(context: Context, tree: Tree): Promise<Tree | undefined> {
  const { id, pool, written_name: written } = tree.marker;
  const records = pool ? [] : listSaved(context).filter(({ record }) => record.marker.id === id);
  // Each attempt that was set aside has left a record of the same tree.
  const saved = records.find(({ record }) => record.kind !== "unfinished") ?? records.at(-1);
  if (!saved) return undefined;
  context.reporter.warn(`the restore of ${tree.name} was interrupted; finishing it`);
  const newName = tree.name === saved.record.name ? undefined : (written ?? tree.name);
  return (await restoreLocked(context, saved, tree.name, newName)).tree;
}

async function restoreLocked(context: Context, saved: Saved, name: string, newName?: string): Promise<Restoration> {
  const restored = await withRecordLock(context, saved, () =>
    holdingInterrupts(async () => {
      await undoBareRegistration(context, name);
      const earlier = treeNamed(context.repo, name);
      if (earlier?.marker && earlier.marker.phase !== "ready") {
        const { id, phase, pool } = earlier.marker;
        const isOwn = id === saved.record.marker.id && !pool;
        if (isOwn && phase === "preparing" && conditionOf(earlier) === "intact")
          return adoptUnprepared(context, saved, earlier);
        // Files that were cut short cannot be told from edits, so all of it is set aside and made afresh.
        if (isOwn || phase === "building") await discardUnfinished(context, earlier);
      }
      return restoreAfresh(context, saved, name, newName);
    }),
  );
  if (restored) return { ...restored, record: saved.record };
  throw new RimzError(
    "NOT_FOUND",
    `\`${saved.record.name}\` has just been restored`,
    "`rimz worktree list` shows the trees",
  );
}

async function restoreAfresh(context: Context, saved: Saved, name: string, newName: string | undefined) {
  const { record } = saved;
  const { path, slot } = await findFreePath(context, record, name);
  const position = await chooseBranchPoint(context, saved, newName);
  await importObjects(context, saved);
  // Only now is nothing left to refuse.
  if (slot) await discardUnfinished(context, slot, { force: false });
  if (treeNamed(context.repo, name)) throw nameIsTaken(record, name, path);

  const renamed = position.branch !== record.branch;
  const marker = {
    ...record.marker,
    ...(renamed && { branch: position.branch }),
    ...(newName !== undefined && { written_name: newName }),
    name,
    worktree_path: path,
    repo_root: context.repo.root,
    created_at: new Date().toISOString(),
    phase: "building" as const,
    // If this attempt is set aside, a branch that was here before it must stay.
    adopted_branch: position.adopted,
    pool: false,
  };
  const tree = await registerTree(context, marker, position);
  await refill(context, tree, saved, position).catch((error: unknown) => {
    const { code, message, hint } = toRimzError(error);
    throw new RimzError(code, `\`${name}\` is only partly restored, and all of it is still saved: ${message}`, hint);
  });
  const whole = updateMarker(tree, { phase: "preparing", adopted_branch: record.marker.adopted_branch && !renamed });
  await prepare(context, whole, saved, position);
  moveInLateFiles(context, saved, whole);
  const ready = updateMarker(whole, { phase: "ready" });
  await dropSaved(context.repo, saved);
  return { tree: ready, branch: position.branch, head: position.commit };
}

/** All the files were in place, and somebody may have worked on them since, so none is written again. */
async function adoptUnprepared(context: Context, saved: Saved, tree: Tree) {
  const ready = updateMarker(tree, { phase: "ready" });
  if (context.config.agents.worktree.hooks.created || entryAt(asidePath(saved))) {
    writeRecord({ ...saved, record: { ...saved.record, requested: false } });
    const kept = `the saved files stay as ${saved.id}, in case it wrote over one`;
    context.reporter.warn(`the setup of ${tree.name} was cut short, and has not been run again; ${kept}`);
  } else await dropSaved(context.repo, saved);
  return {
    tree: ready,
    branch: await currentBranch(tree),
    head: (await commitOf(tree, "HEAD")) ?? startOf(saved.record),
  };
}

/** The path to restore to, and the slot that may be cleared from it. Throws if anything else is there. */
async function findFreePath(context: Context, record: RestoreRecord, name: string) {
  const { repo, config } = context;
  // If the repository has moved since, the old place means nothing.
  const hasOldPlace = name === record.name && record.marker.repo_root === repo.root;
  // After a rename, a tree of another name may stand there.
  const isAnothers = listTrees(repo).some((tree) => tree.path === record.path && tree.name !== name);
  const path = hasOldPlace && !isAnothers ? record.path : treePath(repo, config, name);
  const occupant = treeNamed(repo, name);
  // Work taken from a pool slot gets the slot's place back, if nobody is using it. The pool makes another.
  if (occupant?.marker && occupant.marker.pool && record.marker.pool && (occupant.path === path || !entryAt(path)))
    return { path, slot: occupant };

  const isFree =
    !entryAt(path) &&
    !occupant &&
    (path !== treePath(repo, config, name) || (await findOccupant(context, name)).kind === "nothing");
  if (isFree) return { path };
  throw nameIsTaken(record, name, occupant?.path ?? path);
}

function nameIsTaken(record: RestoreRecord, name: string, by: string): RimzError {
  const hint = `restore it under another name: rimz worktree restore ${record.name} --as ${record.name}-old`;
  return new RimzError("NAME_TAKEN", `\`${name}\` is taken, by ${by}; nothing was changed`, hint);
}

async function chooseBranchPoint(
  context: Context,
  { folder, record }: Saved,
  newName: string | undefined,
): Promise<BranchPoint> {
  const { branch, own_branch: own } = record;
  const commit = startOf(record);
  if (branch === null) return { commit, branch, adopted: false };
  const existing = (await readBranches(context.repo)).get(branchRef(branch));
  if (!existing)
    return { commit, branch, adopted: false, branchConfig: own?.name === branch ? record.branch_config : {} };

  // A branch that was left in place may have moved on, and a clean tree simply follows it.
  const isClean = !record.uncommitted && !entryAt(join(folder, PARTS.filtered));
  const follows = existing.commit === commit || (isClean && (own?.name !== branch || own.outcome === "kept"));
  if (follows && !existing.checkout) return { commit: existing.commit, branch, adopted: true };
  if (newName !== undefined) {
    await requireFreeBranch(context, newName);
    return { commit, branch: newName, adopted: false };
  }
  const hint = `restore it on a branch of its own: rimz worktree restore ${record.name} --as ${record.name}-old`;
  if (existing.checkout) throw new RimzError("BRANCH_IN_USE", branchInUse(branch, existing.checkout).message, hint);
  throw new RimzError("BRANCH_EXISTS", `the branch \`${branch}\` is now at another commit; nothing was changed`, hint);
}

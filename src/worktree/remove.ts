// The one routine that deletes a tree. The folder is first renamed aside, so a late write is either seen or misses
// the tree. There it is checked again and saved. Until that save is complete a failure or a crash puts the folder
// back, and after it the next command finishes the job.
import { join } from "node:path";
import { hasCode, RimzError, toRimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { runGit } from "../git/run.ts";
import type { Teardown } from "../sandbox/teardown.ts";
import { type Context, statePath, withTreeLock } from "./context.ts";
import { type Assessment, type AssessOptions, assessTree } from "./gate/assess.ts";
import { type BranchFate, decideBranch } from "./gate/branch.ts";
import { examineContents } from "./gate/contents.ts";
import { survey } from "./gate/inventory.ts";
import { inUse, isWork, type Keep, unknown } from "./gate/reasons.ts";
import { type Row, withKeeps } from "./gate/row.ts";
import { holdersOf, scanOccupancy } from "./holders.ts";
import { checkLeaseId, readLease } from "./leases.ts";
import { asidePath, finishRemoval, putBack, setAside, unregister } from "./removal-steps.ts";
import { inTree, reread, type Tree } from "./trees.ts";
import { dropSaved, type RestoreRecord } from "./undo/records.ts";
import { beginRecord, saveTree } from "./undo/save.ts";

export interface RemoveOptions {
  /** Removes the tree whatever keeps it. It is saved all the same. */
  force?: boolean;
  /** Keeps the branch, which makes unlanded commits no reason to keep the tree. */
  park?: boolean;
  /** The id of the caller's own lease, which is then no reason to keep the tree. */
  leaseId?: string;
  /** How long to wait for another rimz that is working on the tree. */
  waitMs?: number;
  assess?: AssessOptions;
}

export type Removal = Removed | Kept;

export interface Removed {
  outcome: "removed";
  row: Row;
  branch: BranchFate | null;
  /** The files that were saved for `restore`. */
  saved: string[];
  bytes: number;
  restoreId: string;
  /** What became of a confined tree's container and credentials. */
  teardown: Teardown | null;
}

export interface Kept {
  outcome: "kept";
  row: Row;
  blockers: Keep[];
}

export async function removeTree(context: Context, tree: Tree, options: RemoveOptions = {}): Promise<Removal> {
  // Waiting for the creator's lock would take the tree from it the moment that it is ready.
  if (tree.marker.phase !== "ready" && !options.force) {
    const assessment = await assessTree(context, reread(tree), options.assess);
    const blockers = blockersOf(assessment, options);
    if (blockers.length > 0) return { outcome: "kept", row: assessment.row, blockers };
  }
  const remove = () => removeLocked(context, reread(tree), options.park ? "parked" : "removed", options);
  return withTreeLock(context, tree.name, remove, options.waitMs);
}

/** Rolls back a creation or a restore that did not finish. The caller holds the tree's lock. */
export async function discardUnfinished(context: Context, tree: Tree, { force = true } = {}): Promise<void> {
  // Until the checkout has written an index, git takes every file for a staged deletion.
  const checkedOut = entryAt(join(tree.adminDir, "index")) !== undefined;
  const removal = await removeLocked(context, reread(tree), "unfinished", { force, park: tree.marker.adopted_branch });
  if (removal.outcome === "kept") return;
  const { row, saved, branch, restoreId: id } = removal;
  const branchHoldsHead = branch?.outcome === "kept" && branch.tip === row.head;
  const heldWork =
    checkedOut && row.keeps.some((keep) => isWork(keep) && !(branchHoldsHead && keep.reason === "unlanded"));
  if (heldWork) context.reporter.warn(`what ${tree.name} held is saved: rimz worktree restore ${id}`);
  else if (saved.length === 0) await dropSaved(context.repo, { id, folder: statePath(context.repo, "removed", id) });
}

/** The reasons that stand in the way of this kind of removal. */
export function blockersOf({ row, landingKeeps }: Assessment, { force, park, leaseId }: RemoveOptions): Keep[] {
  const isOwnLease = ({ reason }: Keep) => reason === "leased" && leaseId !== undefined && row.lease?.id === leaseId;
  const staysOnBranch = (keep: Keep) => park && row.branch !== null && row.head !== null && landingKeeps.includes(keep);
  return force ? [] : row.keeps.filter((keep) => !isOwnLease(keep) && !staysOnBranch(keep));
}

async function removeLocked(
  context: Context,
  tree: Tree,
  kind: RestoreRecord["kind"],
  options: RemoveOptions,
): Promise<Removal> {
  const { force = false, park, leaseId } = options;
  // Even force does not reach a tree that has since been leased to someone else.
  if (force && leaseId !== undefined && readLease(tree)) checkLeaseId(tree, leaseId);
  const assessment = await assessTree(context, tree, { ...options.assess, stopConfined: force });
  const { row } = assessment;
  const blockers = blockersOf(assessment, options);
  if (blockers.length > 0) return { outcome: "kept", row, blockers };
  for (const { detail } of inUse(row.holders))
    context.reporter.warn(`worktree \`${tree.name}\` ${detail}; removing it anyway`);

  let saved = beginRecord(context, assessment, kind, await decideBranch(context, assessment, { force, keep: park }));
  let cleared: Pick<Removed, "bytes" | "teardown">;
  try {
    const aside = { ...tree, path: setAside(saved, row.condition) };
    const { head, inventory, bytes, keeps } = await checkAgain(context, assessment, aside);
    if (keeps.length > 0 && !force) {
      await putBack(context, saved);
      return { outcome: "kept", row: withKeeps(row, keeps), blockers: keeps };
    }
    saved = await saveTree(context, { ...saved, record: { ...saved.record, head } }, aside, inventory);
    cleared = { bytes, teardown: await unregister(context, saved, { force }) };
  } catch (error) {
    await putBack(context, saved);
    const { code, message, hint } = toRimzError(error);
    throw new RimzError(
      code,
      `worktree \`${tree.name}\` was not removed: ${message.replaceAll(asidePath(saved), () => tree.path)}`,
      hasCode(error, "EACCES") ? "give yourself access to that path, or move it out of the tree" : hint,
    );
  }
  const branch = await finishRemoval(context, saved);
  return { outcome: "removed", row, branch, saved: saved.record.saved, restoreId: saved.id, ...cleared };
}

/** Looks for whatever has happened since the assessment, and for repositories at any depth. */
async function checkAgain(context: Context, { tree, row, distrustNested }: Assessment<Tree>, aside: Tree) {
  const { condition } = row;
  const { bytes, repositories } = condition === "missing" ? { bytes: 0, repositories: [] } : survey(aside.path);
  const holders = holdersOf(aside, scanOccupancy());
  const { inventory, keeps } = await examineContents(context, aside, { condition, distrustNested, repositories });
  const { stdout } = await runGit(
    tree.adminDir,
    ["rev-parse", "--quiet", "--verify", "HEAD"],
    inTree({ ...tree, path: tree.adminDir }),
  );
  const head = stdout.toString().trim() || null;
  return {
    head,
    inventory,
    bytes,
    keeps: [
      ...inUse(holders),
      ...keeps.map((keep) => ({ ...keep, fix: keep.fix.replace(aside.path, () => tree.path) })),
      ...(head === row.head ? [] : unknown("got a new commit while it was being removed", "try again")),
    ],
  };
}

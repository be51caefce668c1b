// The one routine that removes a tree: assess it, rename its folder aside, save and verify, unregister it, and delete
// what was saved. Until it is unregistered, a failure, an interrupt or a crash puts the folder back.
import { basename, join } from "node:path";
import { hasCode, isOutOfSpace, RimzError, toRimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { toText } from "../../git/raw-paths.ts";
import type { Teardown } from "../../sandbox/teardown.ts";
import { type Assessment, type AssessOptions, assessTree } from "../gate/assess.ts";
import { type BranchFate, decideBranch } from "../gate/branch.ts";
import { collectConfinedWork } from "../gate/isolation.ts";
import { inUse, isWork, type Keep, locked, unknown } from "../gate/reasons.ts";
import { type TreeReport, withKeeps } from "../gate/report.ts";
import { hookFor, runHook } from "../hooks.ts";
import { keepReserve, spendReserveIfFull } from "../register/disk-reserve.ts";
import { raiseSignal } from "../signals.ts";
import { type Context, statePath } from "../tree/context.ts";
import { checkLeaseId, readLease } from "../tree/leases.ts";
import { reread, type Tree, treeAt } from "../tree/trees.ts";
import { deleteSaved } from "../undo/delete-saved.ts";
import { FileListing } from "../undo/file-listing.ts";
import { asidePath, dropSaved, PARTS, type RestoreRecord } from "../undo/records.ts";
import { saveVerified, type Verified } from "../undo/save-verified.ts";
import { beginRecord, type Occasion } from "../undo/save.ts";
import { finishRemoval, putBack, setAside, unregister } from "./steps.ts";
import { stopHolders } from "./stop-holders.ts";
import { withTreeLock } from "./tree-lock.ts";

export interface RemoveOptions {
  /** Stops the tree's panes, and removes it whatever keeps it. It is saved all the same. */
  force?: boolean;
  /** The user named this tree for removal, so its record may expire whatever it holds. */
  requested?: boolean;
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
  report: TreeReport;
  branch: BranchFate | null;
  /** The files that were saved for `restore`. */
  saved: string[];
  /** The regenerable folders that were not. */
  unsaved: string[];
  /** Whether `restore` has more to bring back than a checkout. */
  restorable: boolean;
  bytes: number;
  restoreId: string;
  /** What became of a confined tree's container and credentials. */
  teardown: Teardown | null;
}

export interface Kept {
  outcome: "kept";
  report: TreeReport;
  blockers: Keep[];
}

export async function removeTree(context: Context, tree: Tree, options: RemoveOptions = {}): Promise<Removal> {
  spendReserveIfFull(context.repo);
  // Waiting for the creator's lock would take the tree from it the moment that it is ready.
  if (tree.marker.phase !== "ready" && !options.force) {
    const assessment = await assessTree(context, reread(tree), options.assess);
    const blockers = blockersOf(assessment, options);
    if (blockers.length > 0) return { outcome: "kept", report: assessment.report, blockers };
  }
  const remove = () => {
    const current = reread(tree);
    // The record of a half-restored tree must not pass for the one that it was being restored from.
    const kind = current.marker.phase !== "ready" ? "unfinished" : options.park ? "parked" : "removed";
    return removeLocked(context, current, kind, options);
  };
  return withTreeLock(context, tree.name, remove, options.waitMs);
}

/** Rolls back a creation or a restore that did not finish. The caller holds the tree's lock. */
export async function discardUnfinished(context: Context, tree: Tree, { force = true } = {}): Promise<void> {
  // Until the checkout has written an index, git takes every file for a staged deletion.
  const checkedOut = entryAt(join(tree.adminDir, "index")) !== undefined;
  const removal = await removeLocked(context, reread(tree), "unfinished", { force });
  if (removal.outcome === "kept") return;
  const { report, saved, branch, restoreId: id } = removal;
  const branchHoldsHead = branch?.outcome === "kept" && branch.tip === report.head;
  const heldWork =
    checkedOut && report.keeps.some((keep) => isWork(keep) && !(branchHoldsHead && keep.reason === "unlanded"));
  const folder = statePath(context.repo, "removed", id);
  const hasParts = [PARTS.homes, PARTS.filtered].some((part) => entryAt(join(folder, part)));
  if (heldWork || hasParts) context.reporter.warn(`what ${tree.name} held is saved: rimz worktree restore ${id}`);
  else if (saved.length === 0) await dropSaved(context.repo, { id, folder });
}

/** The reasons that stand in the way of this kind of removal. */
export function blockersOf({ report, landingKeeps }: Assessment, { force, park, leaseId }: RemoveOptions): Keep[] {
  const isOwnLease = ({ reason }: Keep) => reason === "leased" && leaseId !== undefined && report.lease?.id === leaseId;
  const staysOnBranch = (keep: Keep) =>
    park && report.branch !== null && report.head !== null && landingKeeps.includes(keep);
  return force ? [] : report.keeps.filter((keep) => !isOwnLease(keep) && !staysOnBranch(keep));
}

/** The caller holds the tree's lock. */
export async function removeLocked(
  context: Context,
  tree: Tree,
  kind: RestoreRecord["kind"],
  options: RemoveOptions,
): Promise<Removal> {
  const { force = false, leaseId } = options;
  // Even force does not reach a tree that has since been leased to someone else.
  if (force && leaseId !== undefined && readLease(tree)) checkLeaseId(tree, leaseId);
  const assessment = await assessAroundHook(context, tree, options);
  const { report } = assessment;
  const blockers = blockersOf(assessment, options);
  if (blockers.length > 0) return { outcome: "kept", report, blockers };
  for (const { detail } of inUse(report.holders))
    context.reporter.warn(`tree \`${tree.name}\` ${detail}; removing it anyway`);

  const ownBranch = await decideBranch(context, assessment, { force, keep: options.park });
  const occasion = { kind, requested: options.requested ?? false, own_branch: ownBranch };
  return holdingInterrupts(async () => {
    const attempt = () => saveAndUnregister(context, assessment, occasion, force);
    const result = await attempt()
      .catch((error: unknown) => {
        if (!isOutOfSpace(error) || !deleteRegenerable(context, assessment)) throw error;
        return attempt();
      })
      .catch((error: unknown) => {
        throw notRemoved(tree, error);
      });
    if ("keeps" in result) return { outcome: "kept", report: withKeeps(report, result.keeps), blockers: result.keeps };

    const { saved, deletable, bytes } = result;
    const { record, id: restoreId } = saved;
    const restorable = record.held_work || entryAt(join(saved.folder, PARTS.homes)) !== undefined;
    const finished = await finishRemoval(context, saved, deletable);
    keepReserve(context.repo);
    if (kind !== "unfinished" && !tree.marker.scratch) raiseSignal(context.repo, "worktree.removed", [tree.name]);
    return {
      outcome: "removed",
      report,
      saved: record.saved,
      unsaved: record.unsaved,
      restorable,
      bytes,
      restoreId,
      ...finished,
    };
  });
}

/** The `removing` hook runs only in a tree that is about to go, and what it leaves there is judged like any work. */
async function assessAroundHook(context: Context, tree: Tree, options: RemoveOptions): Promise<Assessment<Tree>> {
  const { force = false } = options;
  const assess = () => assessToDestroy(context, tree, { ...options.assess, force });
  const before = await assess();
  const isWhole = tree.marker.phase === "ready" && before.report.condition === "intact";
  if (!hookFor(context.config, "removing", tree.marker) || !isWhole || blockersOf(before, options).length > 0)
    return before;

  const failure = await runHook(context, "removing", tree, before.report.branch);
  if (failure) context.reporter.warn(`${tree.name}: ${failure.message}`);
  if (!failure || force) return assess();
  return { ...before, report: withKeeps(before.report, unknown("has failed its removing hook", failure.hint)) };
}

/** Brings out what a confined agent did, and with `force` first stops the tree's own programs. Needs the tree's lock. */
export async function assessToDestroy(
  context: Context,
  tree: Tree,
  { force, ...options }: AssessOptions & { force: boolean },
): Promise<Assessment<Tree>> {
  if (force) await stopHolders(context, tree);
  await collectConfinedWork(context, tree, { stop: force });
  return assessTree(context, tree, options);
}

async function saveAndUnregister(
  context: Context,
  assessment: Assessment<Tree>,
  occasion: Occasion,
  force: boolean,
): Promise<Verified | { keeps: Keep[] }> {
  const { tree, report } = assessment;
  const begun = beginRecord(context, assessment, occasion);
  let isUnregistered = false;
  try {
    if (!setAside(begun, report)) return { keeps: locked(tree, "") };
    const aside = treeAt(asidePath(begun), tree.adminDir, tree.marker);
    const result = await saveVerified(context, begun, assessment, { tree: aside, force });
    if ("keeps" in result) return result;
    await unregister(context, result.saved);
    isUnregistered = true;
    return result;
  } finally {
    if (!isUnregistered) await putBack(context, begun);
  }
}

/** Makes room for the save with what would have gone unsaved anyway. False if there is no such thing. */
function deleteRegenerable({ reporter }: Context, { tree, inventory }: Assessment<Tree>): boolean {
  const regenerable = new FileListing(tree.path).withoutRepositories(inventory?.regenerable ?? []);
  if (regenerable.length === 0) return false;
  for (const folder of regenerable) deleteSaved({ root: tree.path, isSaved: () => false, regenerable }, folder);
  reporter.warn(
    `the disk is full, so ${regenerable.map(toText).join(", ")} went first, to make room for saving ${tree.name}`,
  );
  return true;
}

function notRemoved({ name, path }: Tree, error: unknown): RimzError {
  const { code, message, hint } = toRimzError(error);
  const aside = new RegExp(`\\.rimz-removing-\\d+-${name.replaceAll(".", "\\.")}`, "g");
  return new RimzError(
    code,
    `tree \`${name}\` was not removed: ${message.replace(aside, () => basename(path))}`,
    hasCode(error, "EACCES") ? "give yourself access to that path, or move it out of the tree" : hint,
  );
}

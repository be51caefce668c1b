import { pick } from "../base/records.ts";
import { assessTree } from "../worktree/gate/assess.ts";
import { purposeOf } from "../worktree/open.ts";
import { sweepTrees } from "../worktree/reclaim.ts";
import { blockersOf, removeTree } from "../worktree/remove/remove.ts";
import { restoreTree } from "../worktree/restore/restore.ts";
import { findSaved } from "../worktree/undo/find.ts";
import { openQuietly, openTree, proofOptions, refusalOf } from "./open.ts";
import type { CallOptions, Inspection, ProofOptions, Refusal, WorktreeRef } from "./types.ts";

/** With the `leaseId` of an allocation, that lease is no reason to keep the tree. */
interface OwnLease {
  leaseId?: string;
}

/** Whether anything would be lost if this tree went. It changes nothing. */
export async function inspectForRelease(ref: WorktreeRef, options: ProofOptions & OwnLease = {}): Promise<Inspection> {
  const { context, tree } = await openTree(ref, options, "read");
  const assessment = await assessTree(context, tree, proofOptions(options));
  const { keepReasons } = refusalOf({
    outcome: "kept",
    report: assessment.report,
    blockers: blockersOf(assessment, options),
  });
  return inspectionOf({ ...assessment.report, keepReasons, removable: keepReasons.length === 0 });
}

/** Removes a clean, unoccupied tree and keeps its branch. */
export async function parkWorktree(
  ref: WorktreeRef,
  options: CallOptions & OwnLease = {},
): Promise<{ parked: true } | ({ parked: false } & Refusal)> {
  const { context, tree } = await openTree(ref, options, "change");
  const removal = await removeTree(context, tree, { park: true, leaseId: options.leaseId, assess: proofOptions({}) });
  return removal.outcome === "removed" ? { parked: true } : { parked: false, ...refusalOf(removal) };
}

/** Puts a parked, released or swept tree back at its path. It throws rather than overwrite anything. */
export async function recreateWorktree(
  { gitRoot, worktree }: WorktreeRef,
  options: CallOptions = {},
): Promise<{ path: string; branch: string | null }> {
  const context = await openQuietly(gitRoot, options, "change");
  const { tree, branch } = await restoreTree(context, findSaved(context, worktree));
  return { path: tree.path, branch };
}

/** Removes every tree of the repository that is clean, landed, unleased and unoccupied. */
export async function sweepWorktrees(
  gitRoot: string,
  options: ProofOptions & { dryRun?: boolean } = {},
): Promise<{ removed: Inspection[]; kept: Inspection[]; bytes: number }> {
  const { removed, kept, bytes } = await sweepTrees(await openQuietly(gitRoot, options, purposeOf(options.dryRun)), {
    dryRun: options.dryRun,
    assess: proofOptions(options),
  });
  return { removed: removed.map(inspectionOf), kept: kept.map(inspectionOf), bytes };
}

/** Only the promised fields leave the library. */
function inspectionOf(report: Inspection): Inspection {
  return pick(
    report,
    "name",
    "path",
    "branch",
    "state",
    "empty",
    "dirty",
    "removable",
    "keepReasons",
    "holders",
    "proof",
  );
}

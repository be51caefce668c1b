import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { hasCode, toRimzError } from "../base/errors.ts";
import { isNearlyFull } from "../base/files.ts";
import { isInterrupted } from "../base/interrupts.ts";
import { type Assessment, type AssessOptions, assessTrees } from "./gate/assess.ts";
import { leased, unknown } from "./gate/reasons.ts";
import { type TreeReport, withKeeps } from "./gate/report.ts";
import { type Returned, returnSlot } from "./pool/return.ts";
import { listSlots, slotKeeps } from "./pool/slots.ts";
import { spendReserveIfFull } from "./register/disk-reserve.ts";
import { blockersOf, type Kept, type Removal, type Removed, removeTree } from "./remove/remove.ts";
import type { Context } from "./tree/context.ts";
import { hasExpired } from "./tree/leases.ts";
import { type ListedTree, listTrees, readTree, type Tree } from "./tree/trees.ts";
import { dropUnusedAnchors } from "./undo/checkpoint-anchors.ts";
import { expireSaved } from "./undo/expiry.ts";
import { FileListing } from "./undo/file-listing.ts";
import { bytesFreed } from "./undo/save-verified.ts";

const ROOM_FOR_SAVES = 2 ** 30;

/** A removed tree. A dry run has only the gate's report. */
export type SweptTree = TreeReport &
  Partial<Pick<Removed, "saved" | "unsaved" | "restorable" | "teardown" | "bytes">> & {
    branchFate?: Removed["branch"];
  };

export interface Sweep {
  dryRun: boolean;
  removed: SweptTree[];
  /** `spared` marks an empty tree that the gate would have let go. */
  kept: (TreeReport & { spared?: true })[];
  /** Slots of the pool whose lease had expired. */
  freed: TreeReport[];
  /** The ids of the restore records that had outlived `restore-days`. */
  expired: string[];
  bytes: number;
}

export interface SweepOptions {
  dryRun?: boolean;
  /** Keeps empty trees younger than this, whose user may be about to start. */
  spareEmptyMs?: number;
  /** Also clears a registration whose folder is gone while its work has not landed. The branch stays. */
  clearMissing?: boolean;
  /** The trees whose panes were closed first. A dry run has closed none, and counts them as gone. */
  vacated?: string[];
  assess?: AssessOptions;
}

/** Removes every tree that the gate lets go. It never forces, and trouble with one tree does not stop the rest. */
export async function sweepTrees(context: Context, options: SweepOptions = {}): Promise<Sweep> {
  if (!options.dryRun) spendReserveIfFull(context.repo);
  const { ids: expired, bytes } = await expireSaved(context, options);
  const slots = listSlots(context.repo);
  const trees = listTrees(context.repo).filter((tree) => !slots.some((slot) => slot.name === tree.name));
  const sweep = await removeAmong(context, trees, options);
  const freed = await freeAbandoned(context, slots, sweep.dryRun);
  // Those of a tree that was deleted behind rimz's back.
  if (!sweep.dryRun) await dropUnusedAnchors(context.repo);
  return { ...sweep, freed, expired, bytes: sweep.bytes + bytes };
}

/** Removes the slots that nobody holds and that hold no work. */
export function prunePool(context: Context, { dryRun = false } = {}): Promise<Sweep> {
  if (!dryRun) spendReserveIfFull(context.repo);
  return removeAmong(context, listSlots(context.repo), { dryRun });
}

export type Reclaimed = Removal | Returned;

/** The check that follows a tree's last pane or an unattended run. A slot goes back to the pool. */
export async function reclaimTree(context: Context, tree: Tree): Promise<Reclaimed> {
  await expireSaved(context);
  return tree.marker.pool ? returnSlot(context, tree, { automatic: true }) : removeTree(context, tree);
}

export function sweptTree({ report, saved, unsaved, restorable, branch, teardown, bytes }: Removed): SweptTree {
  return { ...report, saved, unsaved, restorable, branchFate: branch, teardown, bytes };
}

async function removeAmong(
  context: Context,
  trees: ListedTree[],
  { dryRun = false, spareEmptyMs = 0, clearMissing, vacated, assess }: SweepOptions,
): Promise<Sweep> {
  const sweep: Sweep = { dryRun, removed: [], kept: [], freed: [], expired: [], bytes: 0 };
  const assessments = await assessTrees(context, trees, assess);
  await sweepEach(context, assessments, async (context, assessment) => {
    const { tree, report } = assessment;
    const options = {
      park: clearMissing && report.condition === "missing" && report.state !== "landed",
      waitMs: 2000,
      assess,
    };
    if (!tree.marker || (blockersOf(assessment, options).length > 0 && !(dryRun && vacated?.includes(tree.name)))) {
      if (readTree(tree.adminDir)) sweep.kept.push(report);
    } else if (report.empty && spareEmptyMs > 0 && Date.now() - Date.parse(tree.marker.created_at) < spareEmptyMs) {
      sweep.kept.push({ ...report, spared: true });
    } else if (dryRun) {
      context.reporter.step(`measuring ${tree.name}`);
      const size = await attempt(context, report, async () =>
        report.condition === "missing" ? 0 : bytesFreed(assessment.inventory, new FileListing(tree.path)),
      );
      if (typeof size === "number") sweep.removed.push({ ...report, bytes: size });
      else if (size) sweep.kept.push(size.report);
    } else {
      const removal = await attempt(context, report, () => removeTree(context, tree, options));
      if (removal?.outcome === "kept") sweep.kept.push(removal.report);
      if (removal?.outcome === "removed") sweep.removed.push(sweptTree(removal));
    }
  });
  for (const reports of [sweep.removed, sweep.kept]) reports.sort((a, b) => (a.name < b.name ? -1 : 1));
  return { ...sweep, bytes: sweep.removed.reduce((sum, { bytes = 0 }) => sum + bytes, 0) };
}

/**
 * Several at a time, since a removal mostly waits for git and the disk. First, and singly, go the trees whose proof
 * rests on the branch of another of them, so that no two vouch for each other on their way out.
 */
async function sweepEach(
  context: Context,
  assessments: Assessment[],
  sweepOne: (context: Context, assessment: Assessment) => Promise<void>,
): Promise<void> {
  let done = 0;
  const step = (label: string) => context.reporter.step(`${label} (${done + 1}/${assessments.length})`);
  const counting = { ...context, reporter: { warn: (message: string) => context.reporter.warn(message), step } };
  async function take(assessment: Assessment): Promise<void> {
    if (!isInterrupted()) await sweepOne(counting, assessment);
    done++;
  }
  const branches = new Set(assessments.flatMap(({ tree, report }) => [report.branch, tree.marker?.branch]));
  const leans = ({ report }: Assessment) => report.proof !== null && branches.has(report.proof.target);
  for (const assessment of assessments.filter(leans)) await take(assessment);
  await pLimit(removalsAtOnce(context)).map(
    assessments.filter((assessment) => !leans(assessment)),
    take,
  );
}

/** A user's hook may not expect company, and on a full disk each save needs the room that the last removal made. */
export function removalsAtOnce({ repo, config }: Context): number {
  const { removing, removed } = config.agents.worktree.hooks;
  return removing || removed || isNearlyFull(repo.commonDir, ROOM_FOR_SAVES)
    ? 1
    : Math.min(availableParallelism(), 4) * 2;
}

async function freeAbandoned(context: Context, slots: ListedTree[], dryRun: boolean): Promise<TreeReport[]> {
  const abandoned = slots.filter((slot) => {
    const { lease } = leased(slot);
    return lease && hasExpired(lease);
  });
  const freed: TreeReport[] = [];
  for (const assessment of await assessTrees(context, abandoned)) {
    const { tree, report } = assessment;
    if (!tree.marker || slotKeeps(assessment).length > 0) continue;
    const free = () => returnSlot(context, tree, { automatic: true, ifLeaseId: report.lease?.id });
    if (dryRun || (await attempt(context, report, free))?.outcome === "returned") freed.push(report);
  }
  return freed;
}

/** Undefined if someone else has removed or taken the tree meanwhile. */
async function attempt<T>(context: Context, report: TreeReport, work: () => Promise<T>): Promise<T | Kept | undefined> {
  try {
    return await work();
  } catch (error) {
    if (hasCode(error, "NOT_FOUND", "LEASE_MISMATCH")) return undefined;
    const { message, hint } = toRimzError(error);
    context.reporter.warn(`${message}; ${hint}`);
    const blockers = unknown(`could not be reclaimed: ${message}`, hint);
    return { outcome: "kept", report: withKeeps(report, blockers), blockers };
  }
}

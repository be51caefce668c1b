import { hasCode, toRimzError } from "../base/errors.ts";
import type { Context } from "./context.ts";
import { assessTrees, type Row, withKeeps } from "./gate/assess.ts";
import { survey } from "./gate/inventory.ts";
import { unknown } from "./gate/reasons.ts";
import { type Removal, type Removed, removeTree } from "./remove.ts";
import { listTrees, readTree, type Tree } from "./trees.ts";

export interface Sweep {
  dryRun: boolean;
  removed: (Row & Partial<Pick<Removed, "saved">> & { branchFate?: Removed["branch"] })[];
  kept: (Row & { spared?: string })[];
  bytes: number;
}

export interface SweepOptions {
  dryRun?: boolean;
  /** Keeps a tree that the gate would let go, for this reason. */
  spare?: (row: Row) => string | undefined;
}

/** Removes every tree that the gate lets go. It never forces, and trouble with one tree does not stop the rest. */
export async function sweepTrees(context: Context, { dryRun = false, spare }: SweepOptions = {}): Promise<Sweep> {
  const sweep: Sweep = { dryRun, removed: [], kept: [], bytes: 0 };
  const trees = listTrees(context.repo).filter((tree) => !tree.marker?.pool);
  for (const { tree, row } of await assessTrees(context, trees)) {
    const spared = row.removable ? spare?.(row) : undefined;
    if (!tree.marker || !row.removable || spared) {
      if (readTree(tree.adminDir)) sweep.kept.push(spared ? { ...row, spared } : row);
    } else if (dryRun) {
      sweep.removed.push(row);
      sweep.bytes += row.condition === "missing" ? 0 : survey(tree.path).bytes;
    } else {
      const removal = await tryToRemove(context, tree, row);
      if (removal?.outcome === "kept") sweep.kept.push(removal.row);
      if (removal?.outcome !== "removed") continue;
      sweep.removed.push({ ...removal.row, saved: removal.saved, branchFate: removal.branch });
      sweep.bytes += removal.bytes;
    }
  }
  return sweep;
}

/** The check that follows a tree's last pane or an unattended run. A pool slot is not removed this way. */
export function reclaimTree(context: Context, tree: Tree): Promise<Removal> {
  return removeTree(context, tree);
}

/** Undefined if someone else has removed the tree meanwhile. */
async function tryToRemove(context: Context, tree: Tree, row: Row): Promise<Removal | undefined> {
  try {
    return await removeTree(context, tree, { waitMs: 2000 });
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    const { message, hint } = toRimzError(error);
    context.reporter.warn(message);
    const blockers = unknown(`could not be removed: ${message}`, hint);
    return { outcome: "kept", row: withKeeps(row, blockers), blockers };
  }
}

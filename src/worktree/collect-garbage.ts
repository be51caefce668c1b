// A repository's routine upkeep: the sweep, and the records that nothing needs any more.
import { unlessLocked } from "../base/lock.ts";
import { leased } from "./gate/reasons.ts";
import { type Sweep, sweepTrees } from "./reclaim.ts";
import { withTreeLock } from "./remove/tree-lock.ts";
import type { Context } from "./tree/context.ts";
import { refreshExcludes } from "./tree/excludes.ts";
import { dropLease, hasExpired } from "./tree/leases.ts";
import { type ListedTree, listTrees } from "./tree/trees.ts";

export interface Collection extends Sweep {
  root: string;
  /** Trees that are kept for another reason, and whose lease had expired. */
  expiredLeases: string[];
}

/** A scheduled run may come just after `worktree new`, before anyone has started work there. */
const YOUNG_TREE_MS = 60 * 60_000;

export async function collectGarbage(context: Context, { dryRun = false, scheduled = false }): Promise<Collection> {
  const { repo } = context;
  const sweep = await sweepTrees(context, { dryRun, clearMissing: true, spareEmptyMs: scheduled ? YOUNG_TREE_MS : 0 });
  // A slot's expired lease stays, because it is what tells a later sweep to free the slot.
  const lapsed = listTrees(repo).filter((tree) => sweep.kept.some(({ name }) => name === tree.name) && hasLapsed(tree));
  for (const tree of dryRun ? [] : lapsed) {
    const drop = async () => hasLapsed(tree) && dropLease(tree);
    await unlessLocked(withTreeLock(context, tree.name, drop, 0));
  }
  // A tree that git itself removed has left its lines behind.
  if (!dryRun) await refreshExcludes(repo);
  return { root: repo.root, ...sweep, expiredLeases: lapsed.map(({ name }) => name) };
}

function hasLapsed(tree: ListedTree): boolean {
  const { lease } = leased(tree);
  return lease !== null && hasExpired(lease);
}

// A repository's routine upkeep: the sweep, and the records that nothing needs any more.
import { hasCode } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import { type Context, statePath, withTreeLock } from "./context.ts";
import { settleIntent } from "./create/register.ts";
import { leased } from "./gate/reasons.ts";
import { dropLease, hasExpired } from "./leases.ts";
import { type Sweep, sweepTrees } from "./sweep.ts";
import { type ListedTree, listTrees } from "./trees.ts";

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
  if (!dryRun) {
    for (const tree of lapsed)
      await unlessBusy(context, tree.name, async () => {
        if (hasLapsed(tree)) dropLease(tree);
      });
    const intents = namesIn(statePath(repo, "creating")).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
    for (const name of intents) await unlessBusy(context, name, () => settleIntent(context, name));
  }
  return { root: repo.root, ...sweep, expiredLeases: lapsed.map(({ name }) => name) };
}

function hasLapsed(tree: ListedTree): boolean {
  const { lease } = leased(tree);
  return lease !== null && hasExpired(lease);
}

async function unlessBusy(context: Context, name: string, work: () => Promise<void>): Promise<void> {
  await withTreeLock(context, name, work, 0).catch((error: unknown) => {
    if (!hasCode(error, "LOCK_HELD")) throw error;
  });
}

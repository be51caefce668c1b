// `worktree update`: rebases trees onto their targets. The rebase happens out of sight, so a conflict changes nothing.
import { RimzError, toRimzError } from "../base/errors.ts";
import { branchRef, isAncestor, shortRef } from "../git/queries.ts";
import { saveAndThin } from "../worktree/checkpoints/take.ts";
import { awaitMerges, moveCheckouts, withMergeLock } from "../worktree/fast-forward/journal.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { withTreeLock } from "../worktree/remove/tree-lock.ts";
import type { Context } from "../worktree/tree/context.ts";
import { updateMarker } from "../worktree/tree/marker.ts";
import { reread, type Tree } from "../worktree/tree/trees.ts";
import { signsCommits } from "./build/commit.ts";
import { describeConflict, fixCommand, rebaseAside } from "./build/rebase.ts";
import { skipped } from "./outcome.ts";
import { panesOf, whoIsBusy } from "./panes.ts";
import { findRoutes, refuseFor } from "./route.ts";

export interface Updated {
  name: string;
  outcome: "updated" | "current" | "conflict" | "skipped";
  target: string | null;
  head: string | null;
  reason: string | null;
  paths: string[];
  next: string | null;
}

/** An update makes a landed tree look new, and no sweep closes the panes of a new tree. Hence `skipLanded`. */
export async function updateTrees(context: Context, trees: Tree[], { skipLanded = false } = {}): Promise<Updated[]> {
  await awaitMerges(context);
  const updates: Updated[] = [];
  const blank = { target: null, head: null, reason: null, paths: [], next: null };
  // Each is looked at again in its turn, when the tree that it is stacked on has moved.
  for (const route of await findRoutes(context, trees, { askForge: "never" })) {
    if (skipLanded && "report" in route && isFinished(route.report)) continue;
    const { tree } = route;
    const locked = () => withTreeLock(context, tree.name, () => updateTree(context, reread(tree)));
    const update = await withMergeLock(context, locked).catch((error: unknown) => {
      const { reason, next } = skipped(tree, toRimzError(error));
      return { outcome: "skipped", reason, next } as const;
    });
    updates.push({ name: tree.name, ...blank, ...update });
  }
  return updates;
}

function isFinished({ state, empty, dirty }: TreeReport): boolean {
  return state === "landed" && !empty && !dirty;
}

async function updateTree(context: Context, tree: Tree): Promise<Pick<Updated, "outcome"> & Partial<Updated>> {
  const { repo, reporter } = context;
  const route = (await findRoutes(context, [tree], { askForge: "never" }))[0]!;
  if ("error" in route) throw route.error;
  const {
    head,
    report,
    landedUpTo,
    target: { ref, commit: onto },
  } = route;
  const target = shortRef(ref);
  const refused = refuseFor(route, ["operation", "unknown", "incomplete"]);
  if (refused) throw refused;
  if (await isAncestor(repo, onto, head)) return { outcome: "current", target, head };
  await requireNobodyBusy(context, tree);

  reporter.step(`rebasing ${tree.name} onto ${target}`);
  const rebase = { tree, head, onto, landedUpTo, history: "faithful", sign: await signsCommits(repo.git) } as const;
  const rebased = route.proof?.target === target ? { commit: onto } : await rebaseAside(repo, rebase);
  if (!("commit" in rebased)) {
    const [reason, next] = [`it ${describeConflict(rebased, target)}`, fixCommand(tree, rebased, target)];
    return { outcome: "conflict", target, head, reason, paths: rebased.paths, next };
  }

  await saveAndThin(context, tree, { label: "before an update" });
  await requireNobodyBusy(context, tree);
  const move = { checkout: tree.path, ref: report.branch && branchRef(report.branch), from: head };
  await moveCheckouts(context, {
    name: tree.name,
    destination: move,
    tree: move,
    to: rebased.commit,
    rewrite: "update",
  });
  updateMarker(tree, { base_ref: onto });
  return { outcome: "updated", target, head: rebased.commit };
}

async function requireNobodyBusy(context: Context, tree: Tree): Promise<void> {
  const busy = whoIsBusy(tree, await panesOf(context));
  if (busy) throw new RimzError("TREE_KEPT", busy, `once that is over: rimz worktree update ${tree.name}`);
}

// What a removal does with the tree's branch.
import { type Branches, deleteBranch, trunkOf } from "../../git/branches.ts";
import { branchRef } from "../../git/queries.ts";
import { openJudge } from "../proof/judge.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import type { Assessment } from "./assess.ts";

export interface BranchFate {
  name: string;
  tip: string;
  /** `forced` is deleted without proof. */
  outcome: "deleted" | "forced" | "kept";
  /** Why it is kept. */
  reason: string | null;
}

export async function decideBranch(
  context: Context,
  { tree, report, work, branches }: Assessment<Tree>,
  { force = false, keep = false },
): Promise<BranchFate | null> {
  const name = await ownBranch(context, branches, tree.marker.branch, report.branch);
  const branch = name === null ? undefined : branches.get(branchRef(name));
  if (name === null || !branch) return null;
  const fate = (outcome: BranchFate["outcome"], reason: string | null = null) => ({
    name,
    tip: branch.commit,
    outcome,
    reason,
  });

  if (keep) return fate("kept");
  if (tree.marker.adopted_branch) return fate("kept", "it was there before the tree");
  if (name === trunkOf(branches)?.name || branch.ref === tree.marker.base_full_ref)
    return fate("kept", "other work lands on it");
  if (branch.checkout && branch.checkout !== tree.path) return fate("kept", `it is checked out at ${branch.checkout}`);

  let { state, target } = report;
  if (work && branch.commit !== work.head) {
    using judge = await openJudge(context.repo);
    ({ state, target } = await judge.landing({ ...work, head: branch.commit }));
  }
  if (state === "landed") return fate("deleted");
  // Force speaks for what the user sees in the tree, not for a branch that it has left.
  if (force && name === report.branch) return fate("forced");
  return fate("kept", `its work is not proven landed on ${target ?? "any branch"}`);
}

/** Deletes the branch if it is still where it was judged, and returns its real fate. */
export async function deleteJudgedBranch({ repo }: Context, fate: BranchFate | null): Promise<BranchFate | null> {
  if (!fate || fate.outcome === "kept") return fate;
  const reason = await withRepositoryLock(repo, () => deleteBranch(repo, fate.name, fate.tip));
  return reason === undefined ? fate : { ...fate, outcome: "kept", reason };
}

/** The recorded branch, or the one that it was renamed to. */
export async function ownBranch(
  { repo }: Context,
  branches: Branches,
  recorded: string | null,
  current: string | null,
): Promise<string | null> {
  if (recorded === null || branches.has(branchRef(recorded))) return recorded;
  if (current === null || !branches.has(branchRef(current))) return null;
  const history = await repo.git.text([
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%gs",
    branchRef(current),
    "--",
  ]);
  return history.includes(`renamed ${branchRef(recorded)} to `) ? current : null;
}

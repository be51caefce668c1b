import { checkTrees } from "../land/check/trees.ts";
import { land } from "../land/land.ts";
import type { Route } from "../land/route.ts";
import { landsApproved } from "../review/approval.ts";
import { purposeOf } from "../worktree/open.ts";
import type { Context } from "../worktree/tree/context.ts";
import { findTree, type Tree } from "../worktree/tree/trees.ts";
import { openQuietly } from "./open.ts";
import type { CheckCall, CheckOutcome, LandCall, LandOutcome } from "./types.ts";

/** Runs `check.command` on what each tree's target would become. `names` are names or branches. */
export async function checkWorktrees(
  gitRoot: string,
  names: string[],
  options: CheckCall = {},
): Promise<CheckOutcome[]> {
  const context = await openQuietly(gitRoot, options, "change");
  return checkTrees(context, await treesNamed(context, names), options);
}

/** Lands the trees that pass the check, without asking. A tree that is left is in the result, and no error. */
export async function landWorktrees(
  gitRoot: string,
  names: string[] | "all" | "approved",
  options: LandCall = {},
): Promise<LandOutcome> {
  const context = await openQuietly(gitRoot, options, purposeOf(options.dryRun));
  const trees = typeof names === "string" ? "all" : await treesNamed(context, names);
  const isApproved = names === "approved" ? (route: Route) => landsApproved(context.repo, route) : undefined;
  return (await land(context, { ...options, trees, isApproved, confirm: undefined }))!;
}

function treesNamed({ repo }: Context, names: string[]): Promise<Tree[]> {
  return Promise.all([...new Set(names)].map((name) => findTree(repo, name)));
}

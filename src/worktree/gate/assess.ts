// The gate's one assessment, which only reads. Listing shows it, and everything that deletes or resets obeys it.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { isNearlyFull } from "../../base/files.ts";
import { ownLineage } from "../../base/processes.ts";
import type { Branches } from "../../git/branches.ts";
import { findOperations } from "../../git/operations.ts";
import { commitOf, listCheckouts } from "../../git/queries.ts";
import { type Judge, type Landing, openJudge, type Work } from "../proof/judge.ts";
import { workOf } from "../proof/targets.ts";
import { dependencyState } from "../sync/state.ts";
import type { Context } from "../tree/context.ts";
import { holdersOf, scanOccupancy } from "../tree/holders.ts";
import { lastAnswerOf } from "../tree/last-answer.ts";
import { conditionOf, type ListedTree } from "../tree/trees.ts";
import { examineContents } from "./contents.ts";
import type { Inventory } from "./inventory.ts";
import { inspectIsolation } from "./isolation.ts";
import * as reasons from "./reasons.ts";
import { reportOn, type TreeReport, withKeeps } from "./report.ts";

export interface Assessment<T extends ListedTree = ListedTree> {
  tree: T;
  report: TreeReport;
  /** What the landing proof was asked about. Absent without a marker or a commit. */
  work: Work | undefined;
  /** Those of `report.keeps` that are only about commits, which a kept branch would still hold. */
  landingKeeps: reasons.Keep[];
  /** The branches as they were judged. */
  branches: Branches;
  inventory: Inventory | undefined;
  distrustNested: boolean;
  /** The processes that were not counted as holders. */
  callers: Set<number> | undefined;
}

export interface AssessOptions {
  /** The caller and its ancestors are not holders, for commands that people run from inside the tree. */
  ignoreCaller?: boolean;
  /** Also fills in `conflicts` among these trees. */
  radar?: boolean;
  /**
   * For which trees a merged pull request may stand in for git's proof. By default, those made from one, and with
   * `mayFetch` those whose own was last seen merged.
   */
  askForge?: "always" | "never";
  /** A partial clone fetches the files that a proof needs. */
  mayFetch?: boolean;
}

const ROOM_FOR_AN_INDEX = 128 * 2 ** 20;

export async function assessTrees<T extends ListedTree>(
  context: Context,
  trees: T[],
  options: AssessOptions = {},
): Promise<Assessment<T>[]> {
  if (trees.length === 0) return [];
  const { repo, reporter } = context;
  const showCount = (examined: number) =>
    reporter.step(trees.length > 1 ? `checking trees (${examined}/${trees.length})` : `checking ${trees[0]?.name}`);
  showCount(0);
  const callers = options.ignoreCaller ? ownLineage() : undefined;
  const occupancy = scanOccupancy(callers);
  const judging = openJudge(repo, options);
  const listing = listCheckouts(repo).then(
    (checkouts) => new Map(checkouts.map((checkout) => [checkout.path, checkout])),
  );
  const underWay = findOperations(
    repo,
    trees.map(({ adminDir }) => adminDir),
  );
  const limit = pLimit(availableParallelism() * 2);
  // A `git status` that may refresh the index dies if it cannot.
  const canWrite = !isNearlyFull(repo.commonDir, ROOM_FOR_AN_INDEX);
  let examined = 0;

  async function judgeLanding(tree: T) {
    const [judge, checkouts, operations] = await Promise.all([judging, listing, underWay]);
    const checkout = checkouts.get(tree.path);
    let work = workOf(tree, checkout);
    let landing = work ? await judge.landing(work) : unjudged(tree);
    // A paused rebase or bisect may stand on the target's own commits, while the tree's wait where it began.
    const { startedFrom } = operations.get(tree.adminDir) ?? {};
    const waiting = landing.state === "landed" && startedFrom && (await commitOf(repo, startedFrom));
    if (work && waiting) landing = await judge.landing((work = { ...work, head: waiting }));
    const isSaidMerged = options.mayFetch === true && tree.marker && lastAnswerOf(tree)?.state === "merged";
    const asksForge = options.askForge ? options.askForge === "always" : tree.marker?.from_pr !== null || isSaidMerged;
    if (!work || !tree.marker || landing.state === "landed" || !asksForge) return { checkout, work, landing };
    const { mergedPullRequestOf } = await import("../proof/merged-pull-request.ts");
    const vouched = { ...work, mergedPullRequest: await mergedPullRequestOf(context, tree) };
    return { checkout, work: vouched, landing: vouched.mergedPullRequest ? await judge.landing(vouched) : landing };
  }

  async function assess(tree: T): Promise<Assessment<T>> {
    const isolated = inspectIsolation(tree);
    const { isolation, running, distrustNested } = isolated;
    const condition = conditionOf(tree);
    const holders = holdersOf(tree, occupancy);
    const idle = holders.length === 0 && canWrite;
    const examine = () => examineContents(context, tree, { condition, idle, distrustNested });
    const [{ checkout, work, landing }, { inventory, keeps }] = await Promise.all([judgeLanding(tree), limit(examine)]);
    showCount(++examined);

    const { lease, keeps: leaseKeeps } = reasons.leased(tree);
    const landingKeeps = tree.marker ? reasons.notLanded(tree, landing) : [];
    const deps = dependencyState(context.config, tree);
    const report = withKeeps(reportOn(tree, checkout, landing, { condition, holders, lease, isolation, deps }), [
      ...reasons.inUse(holders, running),
      ...leaseKeeps,
      ...reasons.locked(tree, checkout?.locked),
      ...reasons.operation(tree, (await underWay).get(tree.adminDir)),
      ...keeps,
      ...isolated.keeps,
      ...landingKeeps,
      ...reasons.broken(repo, tree, condition),
      ...reasons.incomplete(tree),
    ]);
    return { tree, report, work, landingKeeps, branches: (await judging).branches, inventory, distrustNested, callers };
  }

  try {
    const assessments = await Promise.all(trees.map(assess));
    if (options.radar) await addConflicts(await judging, assessments);
    return assessments;
  } finally {
    (await judging)[Symbol.dispose]();
  }
}

export async function assessTree<T extends ListedTree>(
  context: Context,
  tree: T,
  options?: AssessOptions,
): Promise<Assessment<T>> {
  const [assessment] = await assessTrees(context, [tree], options);
  return assessment!;
}

function unjudged({ marker }: ListedTree): Landing {
  const doubt = marker ? "its HEAD names no commit" : "its marker cannot be read";
  return { state: "unknown", empty: false, target: null, ahead: 0, proof: null, doubt };
}

async function addConflicts(judge: Judge, assessments: Assessment[]): Promise<void> {
  const conflicts = await judge.conflicts(
    assessments.flatMap(({ tree, work }) => (work ? { name: tree.name, work } : [])),
  );
  for (const { report } of assessments) report.conflicts = conflicts.get(report.name) ?? [];
}

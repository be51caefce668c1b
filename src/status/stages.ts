// The stage of each tree of one repository. It asks no room and no forge, and is no verdict: only the gate lets a tree go.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { branchName } from "../git/branches.ts";
import { findOperations } from "../git/operations.ts";
import { commitOf, isAncestor, listCheckouts } from "../git/queries.ts";
import type { Repository } from "../git/repository.ts";
import { type CheckStatus, checkStatuses } from "../land/check/results.ts";
import { isApproved } from "../review/approval.ts";
import { type Landing, openJudge, type Work } from "../worktree/proof/judge.ts";
import { type LandingRecord, readLandings } from "../worktree/proof/landings.ts";
import type { Conflict } from "../worktree/proof/radar.ts";
import { workOf } from "../worktree/proof/targets.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type LastAnswer, lastAnswerOf } from "../worktree/tree/last-answer.ts";
import { promptOf } from "../worktree/tree/prompt.ts";
import { type ListedTree, listTrees } from "../worktree/tree/trees.ts";
import { isBusy, type PlacedAgent } from "./agents.ts";
import { editsConflict, editsIn } from "./edits.ts";

/** In their order on screen. Those before `working` need the user. */
export const STAGES = [
  "blocked",
  "conflict",
  "failed",
  "review",
  "ready",
  "working",
  "submitted",
  "landed",
  "empty",
] as const;
export type Stage = (typeof STAGES)[number];

export const needsUser = (stage: string) => STAGES.slice(0, STAGES.indexOf("working")).some((one) => one === stage);

export interface StagedTree {
  tree: ListedTree;
  stage: Stage;
  /** The stage that it has when no agent is blocked or working. */
  stageAtRest: Stage;
  prompt: string | null;
  /** The most urgent first. */
  agents: PlacedAgent[];
  branch: string | null;
  /** Absent without a marker or a commit. */
  work: Work | undefined;
  state: Landing["state"];
  /** The commits of the branches that it may land on. */
  tips: string[];
  dirty: boolean;
  /** Its folder, its marker or its history cannot be read, or a rebase or the like is paused there. */
  isTroubled: boolean;
  /** With its target: those of its commits, or else of what is uncommitted. */
  conflicts: Conflict[];
  check: CheckStatus | null;
  pr: LastAnswer | null;
  /** All its commits are in that pull request. */
  isPushed: boolean;
  /** It was landed on a local branch, but its target is the remote's. */
  awaitsPush: boolean;
}

/** Shared by all repositories. */
export const gitLimit = pLimit(availableParallelism() * 2);

/** `agents` come from `agentsAtWork`, and may be those of any repository. */
export async function stagesOf(
  context: Context,
  agents: PlacedAgent[],
  trees = listTrees(context.repo),
): Promise<StagedTree[]> {
  if (trees.length === 0) return [];
  const { repo } = context;
  const adminDirs = trees.map(({ adminDir }) => adminDir);
  const [opened, checkouts, operations, edits] = await Promise.all([
    openJudge(repo),
    listCheckouts(repo),
    findOperations(repo, adminDirs),
    Promise.all(trees.map((tree) => gitLimit(editsIn, tree))),
  ]);
  using judge = opened;
  const judged = await Promise.all(
    trees.map(async (tree) => {
      const checkout = checkouts.find(({ path }) => path === tree.path);
      const work = workOf(tree, checkout);
      const landing = work && (await judge.landing(work));
      const report = { state: landing?.state ?? "unknown", head: work?.head ?? null };
      return { tree, work, landing, report, branch: checkout?.branch ?? null };
    }),
  );
  const works = judged.flatMap(({ tree, work }) => (work ? { name: tree.name, work } : []));
  // No tree has the empty name, so each is compared with its target alone.
  const [conflicts, checks] = await Promise.all([judge.conflicts(works, ""), checkStatuses(context, judged)]);

  const landings = readLandings(repo);
  const staged = judged.map(async ({ tree, work, landing, branch, report: { state } }, index): Promise<StagedTree> => {
    const check = checks[index] ?? null;
    const pr = tree.marker ? lastAnswerOf(tree) : null;
    const targets = work ? await judge.targets(work) : [];
    const isPushed = Boolean(work && pr && state !== "landed" && (await holdsAll(repo, pr, work.head, branch)));
    const edited = edits[index];
    const dirty = Boolean(edited?.paths.length);
    const editsClash =
      edited &&
      dirty &&
      work &&
      tree.marker &&
      (await gitLimit(editsConflict, repo, judge, tree, work, edited).catch(() => undefined));
    const clashes = conflicts.get(tree.name) ?? (editsClash ? [editsClash] : []);
    const isInConflict = clashes.length > 0 || edited?.isUnmerged;
    const isPaused = operations.get(tree.adminDir) !== undefined;
    const isMerged = isPushed && pr?.state === "merged" && targets.some(({ ref }) => branchName(ref) === pr.target);
    const checked = check && !check.stale ? check.state : undefined;
    const approved = tree.marker && (await gitLimit(isApproved, repo, tree).catch(() => false));

    const awaitsPush = state === "unlanded" && !dirty && (await isLandedLocally(repo, landings, tree, work?.head));

    const atRest = (): Stage => {
      if ((state === "landed" || isMerged) && !dirty && !isPaused) return landing?.empty ? "empty" : "landed";
      if (awaitsPush && !isInConflict) return "ready";
      if (isInConflict || checked === "conflict") return "conflict";
      const unsubmitted = approved ? "ready" : "review";
      if (dirty) return unsubmitted;
      const isSubmitted = isPushed && pr?.state === "open";
      if (checked === "failed" || (isSubmitted && pr.ci === "failed" && pr.head === work?.head)) return "failed";
      return isSubmitted ? "submitted" : unsubmitted;
    };
    const own = agents.filter((agent) => agent.tree === tree.path);
    const urgent = own[0]?.status;
    const stageAtRest = atRest();
    return {
      tree,
      stage: isBusy(urgent) ? urgent : stageAtRest,
      stageAtRest,
      prompt: tree.marker ? promptOf(tree) : null,
      agents: own,
      branch,
      work,
      state,
      tips: targets.map(({ commit }) => commit),
      dirty,
      isTroubled: state === "unknown" || !edited || isPaused,
      conflicts: clashes,
      check,
      pr,
      isPushed,
      awaitsPush,
    };
  });
  return await Promise.all(staged);
}

async function isLandedLocally(repo: Repository, landings: LandingRecord[], { marker }: ListedTree, head?: string) {
  for (const { destination, trees } of landings.toReversed()) {
    const own = trees.find((one) => one.id === marker?.id && (one.head === head || one.commit === head));
    const tip = own && (await commitOf(repo, destination));
    if (own) return Boolean(tip && (await commitOf(repo, own.commit)) && (await isAncestor(repo, own.commit, tip)));
  }
  return false;
}

/** A commit that was added on the forge is not here yet, and what was last pushed then stands in for it. */
async function holdsAll(repo: Repository, pr: LastAnswer, head: string, branch: string | null): Promise<boolean> {
  const tip = pr.head === head ? head : await commitOf(repo, pr.head);
  const pushed = tip ?? (branch && (await commitOf(repo, `${branch}@{upstream}`)));
  return pushed ? isAncestor(repo, head, pushed) : false;
}

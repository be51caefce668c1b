import { shellLine } from "../../base/text.ts";
import { isLocal, readBranches } from "../../git/branches.ts";
import { branchRef, listCheckouts, shortRef } from "../../git/queries.ts";
import { splitRemote } from "../../git/remotes.ts";
import { type Judge, openJudge, type Work } from "../proof/judge.ts";
import { workOf } from "../proof/targets.ts";
import type { Context } from "../tree/context.ts";
import { type ListedTree, listTrees } from "../tree/trees.ts";
import { assessTree } from "./assess.ts";
import type { TreeReport } from "./report.ts";

export interface Explanation extends TreeReport {
  missing: { path: string }[];
  /** The subject and date of the commit that the proof names, if this clone has it. */
  witness: { subject: string; date: string } | null;
  /** What to do in place of a landing. */
  wayOn?: string | undefined;
}

/** The tree's row of `list`, with the evidence behind it. */
export async function explainTree(context: Context, tree: ListedTree): Promise<Explanation> {
  const { report, work } = await assessTree(context, tree);
  const witness = report.proof && (await describeCommit(context, report.proof.commit));
  if (!work || report.state !== "unlanded") return { ...report, missing: [], witness };

  using judge = await openJudge(context.repo);
  const checkouts = await listCheckouts(context.repo);
  const trees = listTrees(context.repo).flatMap((other) => {
    const checkout = checkouts.find(({ path }) => path === other.path);
    const theirs = workOf(other, checkout);
    return theirs ? { name: other.name, work: theirs } : [];
  });
  const [missing, conflicts] = await Promise.all([judge.missing(work), judge.conflicts(trees, tree.name)]);
  const found = { ...report, conflicts: conflicts.get(tree.name) ?? [] };
  const wayOn = await insteadOfLanding(context, judge, work, found);
  return { ...found, missing: missing.map((path) => ({ path })), witness, wayOn };
}

/** Advises no landing that is of no use. A check replays each commit, and so can know of a conflict that the radar does not. */
export function withAdvice(why: Explanation, checkState: string | undefined): Explanation {
  const { name, path, target } = why;
  const conflict = checkState === "conflict" && target !== null && resolveFirst(path, target, [target]);
  const failure =
    checkState === "failed" && `it fails the check: commit a fix, then land it with \`rimz land ${name}\``;
  const fix = why.wayOn ?? (conflict || failure);
  return { ...why, keeps: why.keeps.map((keep) => (fix && keep.reason === "unlanded" ? { ...keep, fix } : keep)) };
}

/** The way on, where a landing has been made already or is known to conflict. */
async function insteadOfLanding({ repo }: Context, judge: Judge, work: Work, { path, conflicts }: TreeReport) {
  const [branches, targets] = await Promise.all([readBranches(repo), judge.targets(work)]);
  for (const target of targets.filter(({ ref }) => !isLocal(ref))) {
    const { remote, branch } = splitRemote(branches.remotes, shortRef(target.ref));
    const local = branches.get(branchRef(branch));
    if (remote && local && !work.ownRefs.includes(local.ref) && (await judge.landingOn(work, local)))
      return `${branch} has the work already: push it with \`${shellLine(["git", "push", remote, branch])}\``;
  }

  const freshest = await judge.freshestTarget(work);
  const onto = freshest && shortRef(freshest.ref);
  if (!freshest || !onto || !conflicts.some((conflict) => conflict.with === onto)) return undefined;
  // Commits that have landed under other ids would conflict with themselves.
  const landed = await judge.landedPart(work, freshest);
  return resolveFirst(path, onto, landed ? ["--onto", onto, landed.commit.slice(0, 12)] : [onto]);
}

function resolveFirst(path: string, onto: string, rebaseArgs: string[]): string {
  return `it conflicts with ${onto}: resolve that first, with \`${shellLine(["git", "-C", path, "rebase", ...rebaseArgs])}\``;
}

async function describeCommit({ repo }: Context, commit: string): Promise<Explanation["witness"]> {
  const args = ["rev-list", "--missing=allow-any", "--max-count=1", "--no-commit-header", "--format=%cs %s", commit];
  const { status, stdout } = await repo.git.run(args);
  const [date = "", subject = ""] = stdout.toString().trimEnd().split(/ (.*)/s);
  return status === 0 && date ? { subject, date } : null;
}

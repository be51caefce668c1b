// The branch and base of a new tree for a pull request.
import { RimzError } from "../../base/errors.ts";
import { type Branch, readBranches, trunkOf } from "../../git/branches.ts";
import { branchRef, commitOf, mergeBase } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import { type Base, baseAt, resolveBase } from "../register/base.ts";
import { requireFreeBranch, type Start, type StartRequest } from "../register/start.ts";
import { STRANGER_KEY } from "../register/strangers-branch.ts";
import type { Context } from "../tree/context.ts";
import { isBranchOf } from "./identity.ts";
import type { Pull } from "./look-up.ts";
import { pushSettings } from "./push-back.ts";
import { decideMove, keepOldTip } from "./tips.ts";
import { isVouchedFor } from "./trust.ts";

export async function pullRequestStart(
  context: Context,
  pull: Pull,
  name: string,
  request: StartRequest,
): Promise<Start> {
  const { number, hosting, head, destination } = pull;
  // Only the repository itself may name a local branch. A fork could choose `main`, or the name of a tag.
  const branch = destination.kind === "own" ? destination.branch : (request.branch ?? name);
  const local = (await readBranches(context.repo)).get(branchRef(branch));
  if (local) await requireAdoptable(context, pull, branch, local);
  else await requireFreeBranch(context, branch);

  const base = await baseOf(context, pull, request);
  const vouched = await isVouchedFor(context, pull, request);
  const commit = local ? await advanceBranch(context, pull, branch, local, request) : head.commit;
  return {
    commit,
    branch,
    adopted: local !== undefined,
    base: await atForkPoint(context, base, commit),
    branchConfig: { ...pushSettings(pull, name), ...(!vouched && { [STRANGER_KEY]: String(number) }) },
    pullRequest: { number, repository: hosting.repository, head: head.commit, vouched },
  };
}

/** The pull request's target, else the trunk. `commit` is its newest known tip. */
async function baseOf(context: Context, { target, head, hosting }: Pull, { base }: StartRequest): Promise<Base> {
  // None of the base's files are checked out.
  if (base !== undefined) return resolveBase(context, { base, noFetch: true, trustPr: true });
  const branches = await readBranches(context.repo);
  for (const name of [target, head.otherBase, trunkOf(branches)?.name].flatMap((name) => name ?? [])) {
    const local = branches.get(branchRef(name));
    const remote = branches.get(remoteRef(hosting.name, name));
    // Work that lands on a local branch's upstream counts as landed on it, but not the other way round.
    const named = remote && local?.upstream !== remote.ref ? remote : local;
    if (named) return { ...baseAt(named), commit: (remote ?? named).commit };
  }
  return resolveBase(context, { base: "head", noFetch: true });
}

/** A dry run may not have the commit, and unrelated histories have no fork point; the base's tip stands in. */
async function atForkPoint({ repo }: Context, base: Base, commit: string): Promise<Base> {
  const fork = (await commitOf(repo, commit)) && (await mergeBase(repo, base.commit, commit));
  return { ...base, commit: fork ?? base.commit };
}

async function requireAdoptable({ repo }: Context, pull: Pull, branch: string, local: Branch): Promise<void> {
  const { number, head, destination } = pull;
  const belongs =
    destination.kind === "own" ||
    local.commit === head.commit ||
    ((await isBranchOf(repo, pull, branch)) ?? branch === `pr-${number}`);
  if (!belongs) {
    throw new RimzError(
      "BRANCH_EXISTS",
      `the branch \`${branch}\` already exists, and is not pull request ${number}'s`,
      "choose another name",
    );
  }
  if (local.checkout === null) return;
  throw new RimzError(
    "BRANCH_IN_USE",
    `the branch \`${branch}\` of pull request ${number} is checked out at ${local.checkout}`,
    "work there, or pass --branch NAME for a review-only checkout",
  );
}

/** Brings a branch that nobody has checked out to where the new tree should start, and returns that commit. */
async function advanceBranch(
  context: Context,
  pull: Pull,
  branch: string,
  { ref, commit: tip }: Branch,
  { dryRun }: StartRequest,
): Promise<string> {
  const otherwise = `pass --branch NAME for a separate checkout, or --checkout ${branch} in place of --from-pr`;
  const move = await decideMove(context, pull, { branch, tip, otherwise, dryRun });
  if (move === "stay") return tip;
  if (dryRun) return pull.head.commit;
  if (move === "replace") await keepOldTip(context, branch, tip);
  await context.repo.git.text(["update-ref", "-m", `pull request ${pull.number}`, ref, pull.head.commit, tip]);
  return pull.head.commit;
}

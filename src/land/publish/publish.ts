// `worktree push`, top to bottom: refusals, the push, and the pull request.
import { RimzError } from "../../base/errors.ts";
import { shellLine, someOf } from "../../base/text.ts";
import { type Branch, type Branches, branchName, isLocal, trunkOf } from "../../git/branches.ts";
import { openSeedFinder } from "../../worktree/commit/seed-finder.ts";
import { assessTree } from "../../worktree/gate/assess.ts";
import { refusal } from "../../worktree/gate/reasons.ts";
import { openJudge } from "../../worktree/proof/judge.ts";
import { wantsPushGuard } from "../../worktree/register/push-guard.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { keepAnswer, type LastAnswer, lastAnswerOf } from "../../worktree/tree/last-answer.ts";
import { requireIntact, type Tree } from "../../worktree/tree/trees.ts";
import { refuseFor } from "../route.ts";
import { findPushRoute, pushBranch } from "./branch.ts";
import { consultForge, openPullRequest, planPullRequest } from "./pull-request.ts";

export interface Published {
  name: string;
  remote: string;
  /** Its name on the remote. */
  branch: string;
  head: string;
  /** False if the remote had it already. */
  changed: boolean;
  forced: boolean;
  pr: LastAnswer | null;
  /** Whether this call opened the pull request. */
  opened: boolean;
}

export async function publishTree(
  context: Context,
  tree: Tree,
  wish: { pr: boolean; draft: boolean },
): Promise<Published> {
  const { repo, reporter } = context;
  const { name } = tree;
  requireIntact(tree);
  const { report, work, branches } = await assessTree(context, tree, { askForge: "never" });
  if (!work) throw refusal(name, report.keeps, "it was not pushed");
  const refused = refuseFor({ tree, report }, ["operation", "incomplete"], "it was not pushed");
  if (refused) throw refused;
  const { head } = work;
  using judge = await openJudge(repo);
  const targets = await judge.targets(work);
  const branch = ownBranch(context, tree, report.branch, branches, targets);
  if (wish.pr && report.state === "landed")
    throw new RimzError("USAGE", `tree \`${name}\` has no commit that ${report.target} lacks`, "commit the work first");
  await requireNoSeeds(context, tree, head, branches, targets);
  const hosting = wish.pr ? await consultForge(context, tree, branches) : undefined;
  const route = await findPushRoute(repo, branches, tree, branch);
  const planned =
    hosting && (await planPullRequest(context, tree, branches, { hosting, route, head, targets, draft: wish.draft }));
  if (report.dirty) reporter.warn(`${name} has uncommitted changes, which are not pushed`);

  const pushed = await pushBranch(context, tree, route, head);

  let pr = planned ? await openPullRequest(context, tree, planned, head) : lastAnswerOf(tree);
  if (pr?.branch !== route.remoteBranch) pr = null;
  if (pr?.state === "open" && pr.head !== head) pr = keepAnswer(tree, { ...pr, head, ci: null });
  return { name, remote: route.remote, branch: route.remoteBranch, head, ...pushed, pr, opened: planned !== undefined };
}

function ownBranch(context: Context, tree: Tree, branch: string | null, branches: Branches, targets: Branch[]): string {
  const { name, path, marker } = tree;
  const git = (...words: string[]) => shellLine(["git", "-C", path, ...words]);
  const shared = [
    trunkOf(branches)?.name,
    ...targets.filter(({ ref }) => isLocal(ref)).map(({ ref }) => branchName(ref)),
  ];
  if (branch === null || shared.includes(branch))
    throw new RimzError(
      "BRANCH_IN_USE",
      `tree \`${name}\` is on ${branch ?? "a detached HEAD"}, and not on a branch of its own`,
      `make one with \`${git("switch", "-c", "NAME")}\`; \`rimz land --push\` pushes to the target`,
    );
  // The guard's hook does not see a push from the main checkout.
  if (branch === marker.branch && wantsPushGuard(context, marker))
    throw new RimzError(
      "INVALID_NAME",
      `${branch} is a generated name; nothing was pushed`,
      `name the work with \`${git("branch", "-m", "fix/what-it-does")}\`, then push again`,
    );
  return branch;
}

/** A stacked tree takes its parent's commits along, so the search goes down to what a remote has. */
async function requireNoSeeds(context: Context, tree: Tree, head: string, branches: Branches, targets: Branch[]) {
  const trunk = trunkOf(branches);
  const base = targets.find(({ ref }) => !isLocal(ref)) ?? branches.get(trunk?.remote ?? trunk?.local ?? "");
  const from = base?.commit ?? tree.marker.base_ref;
  const seeds = await (await openSeedFinder(context, tree, from)).inHistory(head);
  if (seeds.length === 0) return;
  throw new RimzError(
    "TREE_KEPT",
    `the commits of tree \`${tree.name}\` hold seeded files (${someOf(seeds)}); nothing was pushed`,
    `take them out with \`${shellLine(["git", "-C", tree.path, "rebase", "-i", from.slice(0, 12)])}\`; to start tracking them, commit them in the main checkout first`,
  );
}

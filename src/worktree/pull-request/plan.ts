// Turns a request for a pull request into a plain request for a tree.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { listCheckouts } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import type { TreeRequest } from "../register/plan.ts";
import type { Context } from "../tree/context.ts";
import { checkName, nameForBranch } from "../tree/names.ts";
import { listTrees, type Tree, treeNamed } from "../tree/trees.ts";
import { identify, isBranchOf, isSameSource, type PullIdentity } from "./identity.ts";
import { lookUp, type Pull } from "./look-up.ts";
import { pullRequestStart } from "./start.ts";

export interface PullRequestPlan {
  pull: Pull;
  /** For `createTree`. A launch goes through `enterPullRequest`, and a dry run through `previewPullRequest`. */
  request: TreeRequest & { name: string };
}

/** Looks the pull request up and, unless this is a dry run, fetches it. It makes no tree and moves no branch. */
export async function planPullRequest(
  context: Context,
  written: string,
  request: TreeRequest,
): Promise<PullRequestPlan> {
  const rival = request.checkout === undefined ? request.pool && "--pool" : "--checkout";
  if (rival) throw new RimzError("USAGE", `--from-pr and ${rival} do not go together`, "leave one out");
  if (request.name !== undefined) checkName(request.name);

  const pull = await lookUp(context, written, request);
  const own = await treesOf(context.repo, pull, pull.ownBranch);
  const returning = own.find(({ marker }) => request.branch === undefined || marker.branch === request.branch);
  // A checkout on another branch than the one that is here needs a folder of its own.
  const another = own.length > 0 && request.branch !== undefined ? nameForBranch(request.branch) : undefined;
  const name = request.name ?? returning?.name ?? another ?? (await defaultName(context.repo, pull));

  const occupant = treeNamed(context.repo, name);
  if (occupant?.marker && !own.some((tree) => tree.name === occupant.name)) {
    throw new RimzError(
      "NAME_TAKEN",
      `tree \`${occupant.name}\` already exists, and does not hold pull request ${pull.number}`,
      "choose another name for the pull request's tree",
    );
  }
  return { pull, request: { ...request, name, findStart: (name) => pullRequestStart(context, pull, name, request) } };
}

/** `pr-7`, or `pr-7-REMOTE` once that holds another remote's pull request 7. */
async function defaultName(repo: Repository, pull: Pull): Promise<string> {
  const name = `pr-${pull.number}`;
  const marker = treeNamed(repo, name)?.marker;
  const isOthers =
    (marker?.from_pr === pull.number && !isSameSource(pull, marker.pr_repository)) ||
    (await isBranchOf(repo, pull, name)) === false;
  return isOthers ? nameForBranch(`${name}-${pull.hosting.name}`) : name;
}

/** The tree that has this pull request, found without the network. */
export async function findPullRequestTree(repo: Repository, written: string): Promise<Tree> {
  const pull = await identify(repo, written);
  const [tree] = await treesOf(repo, pull, null);
  if (tree) return tree;
  throw new RimzError(
    "NOT_FOUND",
    `no tree has pull request ${pull.number} of ${pull.hosting.name}`,
    `open it with \`rimz agents LAYOUT --from-pr ${shellLine([written.trim()])}\``,
  );
}

/** The tree that is on the pull request's own branch, then those that recorded it, newest first. */
async function treesOf(repo: Repository, pull: PullIdentity, ownBranch: string | null): Promise<Tree[]> {
  const trees = listTrees(repo).filter((tree): tree is Tree => tree.marker?.pool === false);
  const checkout =
    ownBranch === null ? undefined : (await listCheckouts(repo)).find(({ branch }) => branch === ownBranch);
  return [
    ...trees.filter(({ path }) => path === checkout?.path),
    ...trees
      .filter(({ marker }) => marker.from_pr === pull.number && isSameSource(pull, marker.pr_repository))
      .sort((a, b) => b.marker.created_at.localeCompare(a.marker.created_at)),
  ];
}

// Opens the pull request for a branch. Whatever can be refused is refused before the push.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import type { Proposal } from "../../forge/cli.ts";
import { findHosting } from "../../forge/hosting.ts";
import { isSameRepository } from "../../forge/remote.ts";
import { type Branch, type Branches, branchName, chooseRemote, noRemote } from "../../git/branches.ts";
import { isAncestor } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import { type Askable, callTo, refreshPullRequests } from "../../worktree/pull-request/refresh.ts";
import { fetchBranch } from "../../worktree/register/fetch.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { keepAnswer, lastAnswerOf } from "../../worktree/tree/last-answer.ts";
import { listTrees, type Tree } from "../../worktree/tree/trees.ts";
import type { PushRoute } from "./branch.ts";

const OPENING_PATIENCE_MS = 60_000;
const LONGEST = { title: 250, body: 20_000 };

export interface Planned {
  hosting: Askable;
  proposal: Proposal;
}

interface Wish {
  hosting: Askable;
  route: PushRoute;
  head: string;
  /** The branches that the work may land on, the named target first. */
  targets: Branch[];
  draft: boolean;
}

/** Finds the forge, and learns from it whether the tree has a pull request. */
export async function consultForge(context: Context, tree: Tree, branches: Branches): Promise<Askable> {
  const hosting = await findForge(context, branches);
  context.reporter.step(`asking ${hosting.remote.host}`);
  // If the forge is in real trouble, opening fails too, and says why.
  await refreshPullRequests(context, tree).catch(() => {});
  return hosting;
}

/** Undefined if the tree has an open one already. */
export async function planPullRequest(
  context: Context,
  tree: Tree,
  branches: Branches,
  wish: Wish,
): Promise<Planned | undefined> {
  const { repo } = context;
  const { hosting, route, head, targets, draft } = wish;
  const known = lastAnswerOf(tree);
  if (known?.state === "open") return undefined;
  if (known?.state === "merged" && (await isAncestor(repo, head, known.head)))
    throw new RimzError(
      "USAGE",
      `pull request ${known.number} has been merged with all of ${route.branch}; nothing was pushed`,
      "`rimz worktree sweep --fetch` reclaims the tree",
    );

  const [base] = targets;
  if (!base)
    throw new RimzError("NOT_FOUND", `${route.branch} has no base or trunk to go into`, "fetch the trunk first");
  const target = branchName(base.ref);
  if (!branches.has(remoteRef(hosting.name, target)) && !(await fetchBranch(context, hosting.name, target))) {
    const below = listTrees(repo).find(({ path }) => path === base.checkout);
    const push = below ? ["rimz", "worktree", "push", below.name, "--pr"] : ["git", "push", hosting.name, target];
    throw new RimzError(
      "NOT_FOUND",
      `the pull request would go into ${target}, which ${hosting.name} does not have; nothing was pushed`,
      `push that first: \`${shellLine(push)}\``,
    );
  }

  const log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%s%n%b", head];
  const messages = await repo.git.fields([...log, ...targets.map(({ commit }) => `^${commit}`), "--"]);
  const commits = messages.map((message) => message.split(/\n(.*)/s));
  const [title, text = ""] = commits[0] ?? [];
  const body = commits.length > 1 ? commits.map(([subject]) => `- ${subject}`).join("\n") : text.trim();
  const { remote: source } = await findHosting(repo, route.remote);
  const fork = source && !isSameRepository(source, hosting.remote) ? source.path : null;
  const words = { title: (title || route.branch).slice(0, LONGEST.title), body: body.slice(0, LONGEST.body) };
  return { hosting, proposal: { branch: route.remoteBranch, fork, target, draft, ...words } };
}

export async function openPullRequest(
  { repo, reporter }: Context,
  tree: Tree,
  { hosting, proposal }: Planned,
  head: string,
) {
  const { branch, target, draft } = proposal;
  reporter.step("opening the pull request");
  const opened = await hosting.cli
    .open(callTo(repo, hosting, OPENING_PATIENCE_MS), proposal)
    .catch((error: unknown) => {
      if (!(error instanceof RimzError)) throw error;
      throw new RimzError(
        error.code,
        `${branch} was pushed, but ${error.message}`,
        `${error.hint} if need be, and push again`,
      );
    });
  return keepAnswer(tree, { ...opened, state: "open", draft, branch, target, head, ci: null, review: null });
}

async function findForge({ repo }: Context, branches: Branches): Promise<Askable> {
  const name = chooseRemote(branches, "pull-requests");
  if (!name) throw noRemote(branches, "--pr");
  const hosting = await findHosting(repo, name);
  if (hosting.kind === "askable") return hosting;
  if (hosting.kind === "not-installed")
    throw new RimzError(
      "MISSING_DEPENDENCY",
      `--pr needs ${hosting.cli.program} on PATH`,
      "install it, or leave out --pr",
    );
  throw new RimzError(
    "USAGE",
    `${name} is at ${hosting.repository}, which is no GitHub, GitLab, Gitea or Forgejo that rimz knows`,
    "leave out --pr, and open the pull request yourself",
  );
}

// Adds a pull request's open comments to the unsent ones. They are a stranger's text, and only `send` shows them to an agent.
import { RimzError } from "../base/errors.ts";
import { pullRequestRemotes, recordedRemote } from "../forge/hosting.ts";
import { chooseRemote, readBranches } from "../git/branches.ts";
import { type Askable, callTo, refreshPullRequests } from "../worktree/pull-request/refresh.ts";
import type { Context } from "../worktree/tree/context.ts";
import { lastAnswerOf } from "../worktree/tree/last-answer.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import { appendComment } from "./comments.ts";
import { linesAt } from "./quote.ts";
import { changeReview, type Comment } from "./record.ts";

const PATIENCE_MS = 60_000;

/** `comments` are the new ones. One that was sent or dropped does not come again. */
export async function pullComments(context: Context, tree: Tree): Promise<{ number: number; comments: Comment[] }> {
  const { repo } = context;
  const hosting = await forgeOf(context, tree);
  if (tree.marker.from_pr === null) await refreshPullRequests(context, tree);
  const number = tree.marker.from_pr ?? lastAnswerOf(tree)?.number;
  if (!number)
    throw new RimzError(
      "NOT_FOUND",
      `${tree.name} has no pull request`,
      `open one with \`rimz worktree push ${tree.name} --pr\``,
    );

  const found = await hosting.cli.comments(callTo(repo, hosting, PATIENCE_MS), number);
  for (const comment of found) {
    const { commit, path, line } = comment;
    if (commit && path && line) comment.quote = (await linesAt(repo.git, commit, path))?.[line - 1] ?? null;
  }
  const keyOf = (id: string) => `${number}/${id}`;
  const comments = await changeReview(context, tree, (review) => {
    const fresh = found.filter(({ id, text }) => text.trim() !== "" && !review.pulled.includes(keyOf(id)));
    review.pulled.push(...fresh.map(({ id }) => keyOf(id)));
    return fresh.map((comment) => appendComment(review, comment));
  });
  return { number, comments };
}

async function forgeOf({ repo }: Context, { name, marker }: Tree): Promise<Askable> {
  const branches = await readBranches(repo);
  const remotes = await pullRequestRemotes(repo, branches);
  const hosting = marker.from_pr
    ? recordedRemote(remotes, marker.pr_repository)
    : remotes.find((remote) => remote.name === chooseRemote(branches, "pull-requests"));
  if (hosting?.kind === "askable") return hosting;
  if (hosting?.kind === "not-installed")
    throw new RimzError(
      "MISSING_DEPENDENCY",
      `pulling comments needs ${hosting.cli.program} on PATH`,
      "install it, and log in",
    );
  throw new RimzError(
    "NOT_FOUND",
    `${name} has no pull request on a GitHub, GitLab, Gitea or Forgejo that rimz knows`,
    "`git remote -v` shows where the repository is",
  );
}

// Where a tree's branch is pushed to, and the push itself.
import { lastLines } from "../../base/child/log.ts";
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { type Branches, chooseRemote, noRemote } from "../../git/branches.ts";
import { readConfig, valueOf } from "../../git/config.ts";
import { branchRef, isAncestor } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { NOWHERE } from "../../worktree/pull-request/push-back.ts";
import { formerName } from "../../worktree/pull-request/refresh.ts";
import { PULL_REQUEST_KEY } from "../../worktree/register/fork-remote.ts";
import { type Context, withRepositoryLock } from "../../worktree/tree/context.ts";
import { lastAnswerOf } from "../../worktree/tree/last-answer.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { PUSH_TIMEOUT_MS } from "../push.ts";

export interface PushRoute {
  branch: string;
  remote: string;
  /** Its name there, which differs for a pull request from a fork, or one that was opened before a rename. */
  remoteBranch: string;
  /** Where the remote's branch was when last seen. */
  known: string | undefined;
  hasUpstream: boolean;
}

/** As git's own settings say, and a pull request's branch goes back where it came from. */
export async function findPushRoute(
  repo: Repository,
  branches: Branches,
  tree: Tree,
  branch: string,
): Promise<PushRoute> {
  const settings = await readConfig(repo.git, "^branch\\.");
  const setting = (key: string) => valueOf(settings, `branch.${branch}.${key.toLowerCase()}`);
  if (setting("pushRemote") === NOWHERE)
    throw new RimzError(
      "USAGE",
      `${branch} is a review-only checkout of pull request ${setting(PULL_REQUEST_KEY)}`,
      "to publish it as a branch of your own, name the remote: `git push REMOTE HEAD`",
    );
  const remote = setting("pushRemote") ?? chooseRemote(branches, "push");
  if (!remote) throw noRemote(branches, "pushing");
  const own = (lastAnswerOf(tree)?.state === "open" && formerName(branches, tree, branch)) || branch;
  const remoteBranch = (setting(PULL_REQUEST_KEY) && setting("merge")?.replace("refs/heads/", "")) || own;
  const known = branches.get(remoteRef(remote, remoteBranch))?.commit;
  return { branch, remote, remoteBranch, known, hasUpstream: setting("merge") !== undefined };
}

/** It replaces only commits that the local branch has had, and only if the remote is still where it was last seen. */
export async function pushBranch({ repo, reporter }: Context, tree: Tree, route: PushRoute, head: string) {
  const { branch, remote, remoteBranch, known, hasUpstream } = route;
  const forced = known !== undefined && !(await isAncestor(repo, known, head)) && (await onceHad(repo, branch, known));
  const lease = forced ? [`--force-with-lease=${branchRef(remoteBranch)}:${known}`] : [];
  const args = [
    "push",
    "--porcelain",
    "--no-follow-tags",
    ...lease,
    "--",
    remote,
    `${head}:${branchRef(remoteBranch)}`,
  ];
  // Among foreign code no hook runs in the tree, and the user's pre-push hook must still have its say.
  const hooked = tree.git.withHooks();
  reporter.step(`pushing ${branch} to ${remote}`);
  const { status, stdout, stderr } = await (hooked === tree.git ? repo.git : hooked).run(args, {
    timeoutMs: PUSH_TIMEOUT_MS,
  });
  if (/\[rejected\] \((fetch first|non-fast-forward|stale info)\)/.test(stdout.toString()))
    throw new RimzError(
      "MERGE_CONFLICT",
      `${remote}/${remoteBranch} has changed in a way that ${branch} has not seen; nothing was pushed`,
      `take that in with \`${shellLine(["git", "-C", tree.path, "pull", "--rebase", remote, remoteBranch])}\`; if the branch was deleted there, run \`git fetch --prune\``,
    );
  if (status !== 0) {
    const why = [...lastLines(stderr, 5), ...(/^!\t.*\t(.*)$/m.exec(stdout.toString())?.slice(1) ?? [])].join("; ");
    throw new RimzError("FETCH_FAILED", `${remote} did not take ${branch}: ${why}`, "fix that, and push again");
  }

  // `pushRemote` may be a URL.
  if ((await repo.git.text(["remote"])).split("\n").includes(remote))
    await withRepositoryLock(repo, async () => {
      // In a clone of one branch git would not note it, and the next lease needs it.
      await repo.git.text(["update-ref", remoteRef(remote, remoteBranch), head]);
      if (hasUpstream) return;
      await repo.git.text(["config", `branch.${branch}.remote`, remote]);
      await repo.git.text(["config", `branch.${branch}.merge`, branchRef(remoteBranch)]);
    });
  return { forced, changed: !/^=\t/m.test(stdout.toString()) };
}

/** A lease alone would let a background fetch vouch for commits that nobody here has seen. */
async function onceHad({ git }: Repository, branch: string, commit: string): Promise<boolean> {
  const tips = (await git.text(["rev-list", "--walk-reflogs", branchRef(branch), "--"])).split("\n").filter(Boolean);
  const input = tips.map((tip) => `^${tip}\n`).join("");
  return (await git.text(["rev-list", "--max-count=1", "--stdin", commit], { input })) === "";
}

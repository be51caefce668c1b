// `land --push`: the remote's branch is what the trees go on top of, and it moves before the local one.
import { lastLines } from "../base/child/log.ts";
import { RimzError } from "../base/errors.ts";
import { type Branch, chooseRemote, noRemote, readBranches, trunkOf } from "../git/branches.ts";
import { branchRef, commitOf, isAncestor } from "../git/queries.ts";
import { remoteRef } from "../git/remotes.ts";
import { fetchBranch } from "../worktree/register/fetch.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Destination } from "./destination.ts";

export interface Upstream {
  remote: string;
  branch: string;
  /** Undefined if the remote has no such branch yet. */
  commit: string | undefined;
  /** The later of the local branch and the remote's. */
  tip: string;
}

/** The user's pre-push hook may run a test suite. */
export const PUSH_TIMEOUT_MS = 30 * 60_000;

export async function findUpstream(
  context: Context,
  destination: Destination & Branch,
  { fetch }: { fetch: boolean },
): Promise<Upstream> {
  const { repo } = context;
  const { name, commit: local } = destination;
  const branches = await readBranches(repo);
  // A branch that was cut from origin/main often tracks it, and must not be pushed there.
  const tracked = branches.remotes.names.find((remote) => destination.upstream === remoteRef(remote, name));
  const remote = tracked ?? chooseRemote(branches, name === trunkOf(branches)?.name ? "trunk" : "push");
  if (!remote) throw noRemote(branches, "--push");
  const exists = !fetch || (await fetchBranch(context, remote, name));
  const commit = exists ? await commitOf(repo, remoteRef(remote, name)) : undefined;
  const upstream = { remote, branch: name, commit };
  if (!commit || (await isAncestor(repo, commit, local))) return { ...upstream, tip: local };
  if (await isAncestor(repo, local, commit)) return { ...upstream, tip: commit };
  throw new RimzError(
    "MERGE_CONFLICT",
    `${name} and ${remote}/${name} each have commits that the other lacks; nothing was changed`,
    `run \`git pull --rebase\` on ${name}, then land again`,
  );
}

/** Never forced. `moved` means that somebody else has pushed meanwhile. */
export async function push(
  { repo, reporter }: Context,
  { remote, branch }: Upstream,
  commit: string,
): Promise<"pushed" | "moved"> {
  reporter.step(`pushing ${branch} to ${remote}`);
  const args = ["push", "--porcelain", "--no-follow-tags", remote, `${commit}:${branchRef(branch)}`];
  const { status, stdout, stderr } = await repo.git.run(args, { timeoutMs: PUSH_TIMEOUT_MS });
  if (status === 0) return "pushed";
  if (/\[rejected\] \((fetch first|non-fast-forward)\)/.test(stdout.toString())) return "moved";
  const why = lastLines(stderr, 5).join("; ");
  throw new RimzError(
    "FETCH_FAILED",
    `${remote} did not take ${branch}: ${why}`,
    "fix that and land again, or leave out --push",
  );
}

import type { Repository } from "../../git/repository.ts";
import { diffCommits, diffTree, type TreeDiff } from "../../worktree/landing/diff.ts";
import { treeOf } from "../candidate/site.ts";
import { currentHead } from "../candidate/work.ts";
import type { Candidate, Task } from "../records.ts";

/**
 * The commits that a merge would bring. While an agent is at work its uncommitted edits show too, unless it is
 * confined: git reads those through filters, which could be the agent's own files.
 */
export async function diffCandidate(
  repo: Repository,
  task: Task,
  candidate: Candidate,
  { stat = false },
): Promise<TreeDiff> {
  const { commit } = task.base;
  const tree = treeOf(repo, task, candidate);
  if (tree && candidate.state === "working" && task.isolation.mode === "host")
    return diffTree(repo, tree, { stat, since: commit });

  return diffCommits(repo, commit, (await currentHead(repo, tree, candidate)) ?? commit, { stat });
}

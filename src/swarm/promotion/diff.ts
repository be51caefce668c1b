import type { Repository } from "../../git/repository.ts";
import { gitBytes } from "../../git/run.ts";
import { diffTree, type TreeDiff } from "../../worktree/landing/diff.ts";
import { treeOf } from "../candidate/site.ts";
import { currentHead } from "../candidate/work.ts";
import { listChanges } from "../grading/changes.ts";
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

  const head = (await currentHead(repo, tree, candidate)) ?? commit;
  const args = ["diff-tree", "-r", "-M", stat ? "--stat" : "--patch", commit, head];
  const [changes, output] = await Promise.all([
    listChanges(repo, commit, head),
    gitBytes(repo.root, args, { config: { "core.quotePath": "false" } }),
  ]);
  const files = changes.map(({ after, insertions, deletions }) => ({
    path: after,
    added: insertions,
    deleted: deletions,
  }));
  return { base: { ref: task.base.label, commit }, files, output };
}

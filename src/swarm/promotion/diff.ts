import type { Repository } from "../../git/repository.ts";
import { diffCommits, diffTree, type TreeDiff } from "../../worktree/proof/diff.ts";
import { conditionOf } from "../../worktree/tree/trees.ts";
import { treeOf } from "../candidate/site.ts";
import { headOf } from "../candidate/work.ts";
import type { Candidate, Task } from "../records.ts";

/** The candidate's commits, and until its work has been committed its edits too. */
export async function diffCandidate(
  repo: Repository,
  task: Task,
  candidate: Candidate,
  { stat = false },
): Promise<TreeDiff> {
  const { commit } = task.base;
  const tree = treeOf(repo, task, candidate);
  if (tree && conditionOf(tree) === "intact" && (candidate.state === "working" || candidate.unsaved))
    return diffTree(repo, tree, { stat, since: commit });

  return diffCommits(repo, commit, tree ? await headOf(tree) : (candidate.head ?? commit), { stat });
}

import { RimzError } from "../../base/errors.ts";
import type { Repository } from "../../git/repository.ts";
import { diffTree, type TreeDiff } from "../../worktree/landing/diff.ts";
import { collect, treeOf } from "../candidate/site.ts";
import { type Candidate, labelOf, type Task } from "../records.ts";

export async function diffCandidate(
  repo: Repository,
  task: Task,
  candidate: Candidate,
  { stat = false },
): Promise<TreeDiff> {
  const tree = treeOf(repo, task, candidate);
  if (!tree)
    throw new RimzError(
      "NOT_FOUND",
      `${labelOf(task, candidate)} has no tree`,
      "`rimz worktree restore` lists what can come back",
    );
  await collect(repo, tree);
  return diffTree(repo, tree, { stat, since: task.base.commit });
}

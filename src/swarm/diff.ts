import type { Repository } from "../git/repository.ts";
import { diffCommits, diffTree, type TreeDiff } from "../worktree/proof/diff.ts";
import { conditionOf } from "../worktree/tree/trees.ts";
import { treeOf } from "./candidate/context.ts";
import { headOf } from "./candidate/work.ts";
import type { Candidate, Race } from "./records.ts";

/** The candidate's commits, and until its work has been committed its edits too. */
export async function diffCandidate(
  repo: Repository,
  race: Race,
  candidate: Candidate,
  shown: { stat: boolean; paths: string[] },
): Promise<TreeDiff> {
  const { commit } = race.base;
  const tree = treeOf(repo, race, candidate);
  if (tree && conditionOf(tree) === "intact" && (candidate.state === "working" || candidate.unsaved))
    return diffTree(repo, tree, { ...shown, since: commit });

  return diffCommits(repo, commit, tree ? await headOf(tree) : (candidate.head ?? commit), shown);
}

// A merge brings the commit that was tested and nothing else: no later work, no other branch's commits, no seed.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { branchName, isLocal, readBranches } from "../../git/branches.ts";
import { isAncestor, shortRef } from "../../git/queries.ts";
import { toText } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import { requireCollected } from "../../worktree/commit/collect.ts";
import { openSeedFinder } from "../../worktree/commit/seed-finder.ts";
import { someOf } from "../../worktree/gate/reasons.ts";
import { uncommittedIn } from "../../worktree/gate/status.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { conditionOf, type Tree } from "../../worktree/tree/trees.ts";
import { scaffoldingTest, secretsOf } from "../candidate/scaffolding.ts";
import { treeOf } from "../candidate/site.ts";
import { headOf } from "../candidate/work.ts";
import { type Candidate, labelOf, type Task } from "../records.ts";
import { tryMerge } from "./trial.ts";

/** Refuses if the tree has moved on, since leaving that work out would mislead as much as taking it along. */
export async function findTestedCommit(context: Context, task: Task, candidate: Candidate): Promise<string> {
  const name = labelOf(task, candidate);
  const again = `\`rimz swarm eval ${task.id} --re-run\` commits and tests its tree as it stands`;
  const tree = treeOf(context.repo, task, candidate);
  const { head, tests, changes } = candidate;
  if (tree) await requireCollected(context.repo, tree);
  const hasMoved = tree !== undefined && (await headOf(tree)) !== head;
  if (changes?.files === 0 && !hasMoved)
    throw new RimzError("NOT_FOUND", `${name} has committed no change to merge`, "`rimz swarm eval` shows the others");
  if (!head || !tests) throw new RimzError("TREE_KEPT", `${name} has not been tested; nothing was merged`, again);

  const ways = `${again}, and \`git merge ${head.slice(0, 12)}\` takes just what was tested`;
  if (hasMoved) throw new RimzError("TREE_KEPT", `${name} has commits that were not tested; nothing was merged`, ways);
  const loose = tree && conditionOf(tree) === "intact" ? await untestedFiles(context, task, candidate, tree) : [];
  if (loose.length > 0)
    throw new RimzError(
      "DIRTY",
      `${name} has changes that were not tested (${someOf(loose)}); nothing was merged`,
      ways,
    );
  return head;
}

async function untestedFiles(context: Context, task: Task, candidate: Candidate, tree: Tree): Promise<string[]> {
  const isScaffolding = scaffoldingTest(candidate);
  const paths = (await uncommittedIn(tree)).map(toText).filter((path) => !isScaffolding(path));
  if (paths.length === 0) return [];
  const seeds = new Set(await (await openSeedFinder(context, tree, task.base.commit)).inFiles(tree.path, paths));
  return paths.filter((path) => !seeds.has(path));
}

/** The base may be another branch's work, or have been taken back since. What the branch's remote has is welcome. */
export async function requireBaseLanded(
  { repo }: Context,
  { base }: Task,
  { git, ref, from, work }: { git: Git; ref: string; from: string; work: string },
): Promise<void> {
  if (await isAncestor({ git }, base.commit, from)) return;
  const branches = await readBranches(repo);
  const isOwnRemote = base.ref && !isLocal(base.ref) && branchName(base.ref) === branchName(ref);
  const remote = branches.get((isOwnRemote ? base.ref : branches.get(ref)?.upstream) ?? "");
  const isUnpulled = remote && (await isAncestor({ git }, base.commit, remote.commit));
  if (isUnpulled) return;
  const { tree, conflicts } = await tryMerge(git, from, base.commit);
  if (conflicts.length === 0 && tree === (await git.text(["rev-parse", `${from}^{tree}`]))) return;
  const pick = shellLine(["git", "cherry-pick", `${base.commit.slice(0, 12)}..${work.slice(0, 12)}`]);
  throw new RimzError(
    "MERGE_CONFLICT",
    `the swarm started from ${base.label} at ${base.commit.slice(0, 7)}, which has changes that ${shortRef(ref)} lacks; nothing was merged`,
    `land those first, switch to a branch that has them, or take only the candidate's commits with \`${pick}\``,
  );
}

/** A squash leaves the candidate's history behind, and with it a seed that only its history holds. */
export async function requireNoSeeds(
  context: Context,
  task: Task,
  candidate: Candidate,
  { from, work, squashed, squash }: { from: string; work: string; squashed: string; squash: boolean },
): Promise<void> {
  const finder = await openSeedFinder(context, treeOf(context.repo, task, candidate), from, secretsOf(candidate));
  const inResult = await finder.inSnapshot(squashed);
  const seeds = squash || inResult.length > 0 ? inResult : await finder.inHistory(work, task.base.commit);
  if (seeds.length === 0) return;
  const name = labelOf(task, candidate);
  const first = inResult.length > 0 ? `run \`rimz swarm eval ${task.id} --re-run\`, and then ` : "";
  throw new RimzError(
    "TREE_KEPT",
    `the commits of ${name} hold seeded files (${someOf(seeds)}); nothing was merged`,
    `${first}\`rimz swarm merge ${name} --squash\` takes its work without them`,
  );
}

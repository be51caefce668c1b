// A merge brings the commit that was tested and nothing else: no later work, no other branch's commits, no seed.
import { RimzError } from "../base/errors.ts";
import { shellLine, someOf } from "../base/text.ts";
import { branchName, isLocal, readBranches } from "../git/branches.ts";
import { isAncestor } from "../git/queries.ts";
import { toText } from "../git/raw-paths.ts";
import { addsNothing, tryMerge } from "../land/build/trial.ts";
import type { CheckedOut } from "../land/destination.ts";
import { mergeCommit, type MergeOptions } from "../land/merge/merge-commit.ts";
import { commitMessage } from "../tasks/unattended.ts";
import { requireCollected } from "../worktree/commit/commit-work.ts";
import { openSeedFinder } from "../worktree/commit/seed-finder.ts";
import { awaitMerges } from "../worktree/fast-forward/journal.ts";
import { uncommittedIn } from "../worktree/gate/status.ts";
import type { Context } from "../worktree/tree/context.ts";
import { conditionOf, type Tree } from "../worktree/tree/trees.ts";
import { treeOf } from "./candidate/context.ts";
import { scaffoldingTest, secretsOf } from "./candidate/scaffolding.ts";
import { headOf } from "./candidate/work.ts";
import { requireEnded } from "./evaluate.ts";
import { describeFlag } from "./grading/flags.ts";
import { type Candidate, labelOf, type Race, updateCandidate, withSwarmLock } from "./records.ts";

export async function mergeCandidate(context: Context, id: string, name: string, options: MergeOptions) {
  await awaitMerges(context);
  return withSwarmLock(context.repo, id, async ({ race, candidates }) => {
    const candidate = candidates.find((candidate) => candidate.name === name)!;
    requireEnded(race, [candidate]);
    const work = await findTestedCommit(context, race, candidate);
    const label = labelOf(race, candidate);
    const origin = `candidate ${name} (${candidate.agent}) of swarm ${race.id}`;
    const { squash, autostash } = options;
    const { stranded, ...merged } = await mergeCommit(context, {
      name: label,
      work,
      tree: treeOf(context.repo, race, candidate),
      squash,
      autostash,
      message: squash
        ? `${commitMessage(race.prompt)}\n\nSquashed from ${origin}.`
        : `Merge ${origin}\n\n${race.prompt.trim()}`,
      stashMessage: `before rimz swarm merge ${label}`,
      wayAroundConflict: "merge another candidate",
      async check(destination, snapshot) {
        await requireBaseLanded(context, race, destination, work);
        await requireNoSeeds(context, race, candidate, { from: destination.commit, work, snapshot, squash });
      },
    });
    warnOfFaults(context, race, candidate);
    updateCandidate(context.repo, race, candidate, { state: "merged" });
    if (!stranded) return merged;
    throw new RimzError(
      "DIRTY",
      `${label} has landed, but your uncommitted changes are still in the stash`,
      `clear what \`git status\` shows, then run \`git stash apply ${stranded.slice(0, 12)}\``,
    );
  });
}

/** Such a candidate never wins, so it is here only because the user named it. */
function warnOfFaults({ reporter }: Context, race: Race, candidate: Candidate): void {
  const name = labelOf(race, candidate);
  if (candidate.state === "failed") reporter.warn(`${name} is not green: ${candidate.reason}`);
  for (const flag of candidate.flags) reporter.warn(`${name} is flagged: ${describeFlag(flag)}`);
}

/** Refuses if the tree has moved on, since leaving that work out would mislead as much as taking it along. */
async function findTestedCommit(context: Context, race: Race, candidate: Candidate): Promise<string> {
  const name = labelOf(race, candidate);
  const again = `\`rimz swarm eval ${race.id} --re-run\` commits and tests its tree as it stands`;
  const tree = treeOf(context.repo, race, candidate);
  const { head, tests, changes } = candidate;
  if (tree) await requireCollected(context.repo, tree);
  const hasMoved = tree !== undefined && (await headOf(tree)) !== head;
  if (changes?.files === 0 && !hasMoved)
    throw new RimzError("NOT_FOUND", `${name} has committed no change to merge`, "`rimz swarm eval` shows the others");
  if (!head || !tests) throw new RimzError("TREE_KEPT", `${name} has not been tested; nothing was merged`, again);

  const ways = `${again}, and \`git merge ${head.slice(0, 12)}\` takes just what was tested`;
  if (hasMoved) throw new RimzError("TREE_KEPT", `${name} has commits that were not tested; nothing was merged`, ways);
  const loose = tree && conditionOf(tree) === "intact" ? await untestedFiles(context, race, candidate, tree) : [];
  if (loose.length > 0)
    throw new RimzError(
      "DIRTY",
      `${name} has changes that were not tested (${someOf(loose)}); nothing was merged`,
      ways,
    );
  return head;
}

async function untestedFiles(context: Context, race: Race, candidate: Candidate, tree: Tree): Promise<string[]> {
  const isScaffolding = scaffoldingTest(candidate);
  const paths = (await uncommittedIn(tree)).map(toText).filter((path) => !isScaffolding(path));
  if (paths.length === 0) return [];
  const seeds = new Set(await (await openSeedFinder(context, tree, race.base.commit)).inFiles(tree.path, paths));
  return paths.filter((path) => !seeds.has(path));
}

/** The base may be another branch's work, or have been taken back since. What the branch's remote has is welcome. */
async function requireBaseLanded(
  { repo }: Context,
  { base }: Race,
  { git, ref, name, commit: from }: CheckedOut,
  work: string,
): Promise<void> {
  if (await isAncestor({ git }, base.commit, from)) return;
  const branches = await readBranches(repo);
  const isOwnRemote = base.ref && !isLocal(base.ref) && branchName(base.ref) === branchName(ref);
  const remote = branches.get((isOwnRemote ? base.ref : branches.get(ref)?.upstream) ?? "");
  const isUnpulled = remote && (await isAncestor({ git }, base.commit, remote.commit));
  if (isUnpulled) return;
  if (await addsNothing(git, from, await tryMerge(git, from, base.commit))) return;
  const pick = shellLine(["git", "cherry-pick", `${base.commit.slice(0, 12)}..${work.slice(0, 12)}`]);
  throw new RimzError(
    "MERGE_CONFLICT",
    `the swarm started from ${base.label} at ${base.commit.slice(0, 7)}, which has changes that ${name} lacks; nothing was merged`,
    `land those first, switch to a branch that has them, or take only the candidate's commits with \`${pick}\``,
  );
}

/** A squash leaves the candidate's history behind, and with it a seed that only its history holds. */
async function requireNoSeeds(
  context: Context,
  race: Race,
  candidate: Candidate,
  { from, work, snapshot, squash }: { from: string; work: string; snapshot: string; squash: boolean },
): Promise<void> {
  const finder = await openSeedFinder(context, treeOf(context.repo, race, candidate), from, secretsOf(candidate));
  const inResult = await finder.inSnapshot(snapshot);
  const seeds = squash || inResult.length > 0 ? inResult : await finder.inHistory(work, race.base.commit);
  if (seeds.length === 0) return;
  const name = labelOf(race, candidate);
  const first = inResult.length > 0 ? `run \`rimz swarm eval ${race.id} --re-run\`, and then ` : "";
  throw new RimzError(
    "TREE_KEPT",
    `the commits of ${name} hold seeded files (${someOf(seeds)}); nothing was merged`,
    `${first}\`rimz swarm merge ${name} --squash\` takes its work without them`,
  );
}

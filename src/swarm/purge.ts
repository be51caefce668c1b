import { rmSync } from "node:fs";
import { entryAt } from "../base/files.ts";
import { branchRef, listCheckouts, refsAt } from "../git/queries.ts";
import { assessTrees } from "../worktree/gate/assess.ts";
import { deleteJudgedBranch } from "../worktree/gate/branch.ts";
import { inUse, isClaim, refusal } from "../worktree/gate/reasons.ts";
import { type Removed, removeTree } from "../worktree/remove/remove.ts";
import { removeScratch } from "../worktree/scratch.ts";
import type { Context } from "../worktree/tree/context.ts";
import { holdersOf, scanOccupancy } from "../worktree/tree/holders.ts";
import { listTrees, type Tree, treeNamed } from "../worktree/tree/trees.ts";
import { treeOf } from "./candidate/context.ts";
import { requireEnded } from "./evaluate.ts";
import { type Swarm, swarmPath, treeNameOf, withSwarmLock } from "./records.ts";
import { panesClosed } from "./refresh.ts";

export interface Purge {
  tasks: string[];
  removed: Removed[];
  /** What git still had afterwards. A swarm with anything left keeps its records. */
  left: { trees: string[]; branches: string[] };
}

/** Refuses before it removes anything. */
export async function purgeSwarms(context: Context, swarms: Swarm[]): Promise<Purge> {
  const { repo } = context;
  for (const { race, candidates } of swarms) requireEnded(race, candidates);
  await Promise.all(swarms.map(panesClosed));
  const trees = swarms.flatMap((swarm) => treesOf(context, swarm));
  for (const { report } of await assessTrees(context, trees)) {
    // Losing work is the point of a purge, and `restore` undoes it. A half-made tree of an ended swarm is nobody's.
    const claims = report.keeps.filter((keep) => isClaim(keep) && keep.reason !== "incomplete");
    if (claims.length > 0) throw refusal(report.name, claims, "nothing was purged");
  }

  const purge: Purge = { tasks: [], removed: [], left: { trees: [], branches: [] } };
  for (const { race } of swarms) {
    await withSwarmLock(repo, race.id, async (swarm) => {
      requireEnded(race, swarm.candidates);
      for (const tree of treesOf(context, swarm)) {
        requireUnoccupied(tree);
        const removal = await removeTree(context, tree, { force: true, requested: true });
        if (removal.outcome === "removed") purge.removed.push(removal);
      }
      for (const tree of listTrees(repo, { scratch: true }))
        if (tree.marker && tree.name.startsWith(`swarm-${race.id}-`)) await removeScratch(context, tree);
      await deleteSpareBranches(context, swarm);
      const left = await findLeftovers(context, swarm, trees);
      purge.left.trees.push(...left.trees);
      purge.left.branches.push(...left.branches);
      if (left.trees.length + left.branches.length > 0) return;
      rmSync(swarmPath(repo, race.id), { recursive: true, force: true });
      purge.tasks.push(race.id);
    });
  }
  return purge;
}

function treesOf({ repo }: Context, { race, candidates }: Swarm): Tree[] {
  return candidates.flatMap((candidate) => treeOf(repo, race, candidate) ?? []);
}

function namesOf({ race, candidates }: Swarm): string[] {
  return candidates.map((candidate) => treeNameOf(race, candidate));
}

/** Earlier removals take time, and somebody may have come in since the assessment. */
function requireUnoccupied(tree: Tree): void {
  const claims = inUse(holdersOf(tree, scanOccupancy()));
  if (claims.length > 0) throw refusal(tree.name, claims, "");
}

/** A branch that outlived its tree, as a parked one does, goes only if another ref holds its commits. */
async function deleteSpareBranches(context: Context, swarm: Swarm): Promise<void> {
  const { repo } = context;
  const names = namesOf(swarm);
  const tips = await refsAt(repo, ...names.map(branchRef));
  for (const name of names) {
    const tip = tips.get(branchRef(name));
    if (!tip) continue;
    const holders = await repo.git.text(["for-each-ref", "--count=2", "--format=%(refname)", "--contains", tip]);
    if (holders !== branchRef(name)) await deleteJudgedBranch(context, { name, tip, outcome: "deleted", reason: null });
  }
}

async function findLeftovers({ repo }: Context, swarm: Swarm, before: Tree[]): Promise<Purge["left"]> {
  const names = namesOf(swarm);
  const [checkouts, branches] = await Promise.all([listCheckouts(repo), refsAt(repo, ...names.map(branchRef))]);
  const remains = ({ path }: Tree) => entryAt(path) || checkouts.some((checkout) => checkout.path === path);
  return {
    trees: names.filter((name) => treeNamed(repo, name) ?? before.some((tree) => tree.name === name && remains(tree))),
    branches: names.filter((name) => branches.has(branchRef(name))),
  };
}

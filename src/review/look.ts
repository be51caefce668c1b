// A look is a checkpoint of what the user is shown. Sending and approving refer to it, so that what an agent writes
// meanwhile is neither approved nor marked as seen.
import type { Repository } from "../git/repository.ts";
import { checkpointGit } from "../worktree/checkpoints/objects.ts";
import {
  type Checkpoint,
  lastSeen,
  listCheckpoints,
  readCheckpoint,
  writeCheckpoint,
} from "../worktree/checkpoints/records.ts";
import { takeCheckpoint } from "../worktree/checkpoints/take.ts";
import { baseOf, type DiffOptions, runDiff, type TreeDiff } from "../worktree/proof/diff.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";

/** All the work, what is new since the last look that was sent or approved, or the change that led to one checkpoint. */
export type Scope = "all" | "new" | Checkpoint;

export async function takeLook(context: Context, tree: Tree): Promise<Checkpoint> {
  return (await takeCheckpoint(context, tree, { label: "at a review" })).checkpoint;
}

/** The checkpoints that end a turn in which files changed, newest first. */
export function listTurns(tree: Tree): Checkpoint[] {
  return listCheckpoints(tree).filter((checkpoint) => checkpoint.ends_turn && checkpoint.change.files > 0);
}

/** Before any look has been marked, all the work is new. */
export async function diffOfLook(
  repo: Repository,
  tree: Tree,
  look: Checkpoint,
  scope: Scope,
  shown: DiffOptions = {},
): Promise<TreeDiff> {
  const between = async (base: TreeDiff["base"], from: string, to: string) => ({
    base,
    ...(await runDiff(checkpointGit(repo, tree), [from, to], shown)),
  });
  if (typeof scope === "object") return between({ ref: null, commit: scope.head }, scope.before, scope.files);
  const seen = scope === "new" && lastSeen(listCheckpoints(tree));
  if (seen) return between({ ref: null, commit: seen.head }, seen.files, look.files);
  const base = await baseOf(repo, tree);
  return between(base, base.commit, look.files);
}

/** The caller holds the tree's lock. A look that has been thinned out leaves the mark where it was. */
export function markSeen(tree: Tree, look: Checkpoint): void {
  const stored = readCheckpoint(tree, look.id);
  if (stored) writeCheckpoint(tree, { ...stored, seen_at: new Date().toISOString() });
}

// Lands a commit on the branch that is checked out, as a merge or a squash. The whole result is built as a commit
// first, and the checkout only fast-forwards to it.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { isAncestor } from "../../git/queries.ts";
import { withMergeLock } from "../../worktree/fast-forward/journal.ts";
import { uncommittedIn } from "../../worktree/gate/status.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { commitTree, signsCommits } from "../build/commit.ts";
import { addsNothing, tryMerge } from "../build/trial.ts";
import { advance, type CheckedOut, checkedOutDestination, destinationLeftForTry } from "../destination.ts";
import { withChangesAside } from "./autostash.ts";

export interface MergeOptions {
  squash: boolean;
  autostash: boolean;
}

interface CommitMerge extends MergeOptions {
  /** What messages call the work. */
  name: string;
  work: string;
  /** Where the work was done, which knows what it was seeded with. */
  tree: Tree | undefined;
  /** For the new commit, if one is needed. */
  message: string;
  stashMessage: string;
  wayAroundConflict: string;
  /** Throws to refuse a clean merge, before anything has changed. */
  check: (destination: CheckedOut, snapshot: string) => Promise<void>;
}

interface Merged {
  outcome: "merged" | "squashed" | "already-merged";
  destination: string;
  head: string;
  /** The stash that keeps the user's changes, if they could not all be put back. */
  stranded?: string | undefined;
}

export function mergeCommit(context: Context, merge: CommitMerge): Promise<Merged> {
  const { name, work, tree, squash, message, stashMessage } = merge;
  return withMergeLock(context, async () => {
    const left = await destinationLeftForTry(context.repo);
    const destination = left ?? (await checkedOutDestination(context.repo));
    const { checkout, git, commit: from } = destination;
    const isDirty = !left && (await uncommittedIn({ path: checkout, git })).length > 0;
    if (isDirty && !merge.autostash) {
      const hint = "commit them, or pass --autostash to carry them across the merge";
      throw new RimzError("DIRTY", `${destination.name}, at ${checkout}, has uncommitted changes`, hint);
    }

    const trial = await tryMerge(git, from, work);
    if (trial.conflicts.length > 0) {
      throw new RimzError(
        "MERGE_CONFLICT",
        `${name} conflicts with ${destination.name} in ${trial.conflicts.join(", ")}; nothing was changed`,
        `resolve it by hand with \`${shellLine(["git", "merge", work.slice(0, 12)])}\`, or ${merge.wayAroundConflict}`,
      );
    }
    if (await addsNothing(git, from, trial))
      return { outcome: "already-merged", destination: destination.name, head: from };
    await merge.check(destination, trial.snapshot);

    const isFastForward = !squash && (await isAncestor({ git }, from, work));
    const to = isFastForward
      ? work
      : await commitTree(git, trial.snapshot, squash ? [from] : [from, work], message, await signsCommits(git));
    const move = () => advance(context, name, left ? { ...left, checkout: null } : destination, to);
    const merged = { outcome: squash ? "squashed" : "merged", destination: destination.name, head: to } as const;
    if (!isDirty) return move().then(() => merged);
    const stranded = await withChangesAside(context, { checkout, git, name, tree, from, to, stashMessage }, move);
    return { ...merged, stranded };
  });
}

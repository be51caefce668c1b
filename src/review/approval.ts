// An approval is of the files' content, so committing keeps it and any other change ends it.
import { isDeepStrictEqual } from "node:util";
import { digest } from "../base/text.ts";
import { rawEntryAt } from "../git/raw-paths.ts";
import type { Repository } from "../git/repository.ts";
import type { Route } from "../land/route.ts";
import type { Checkpoint, State } from "../worktree/checkpoints/records.ts";
import { takeSnapshot } from "../worktree/checkpoints/snapshot.ts";
import type { Context } from "../worktree/tree/context.ts";
import { conditionOf, type Tree } from "../worktree/tree/trees.ts";
import { markSeen, takeLook } from "./look.ts";
import { changeReview, readReview, type Review } from "./record.ts";

/** Approves what `look` showed, or else the tree as it stands. */
export async function approveTree(context: Context, tree: Tree, look?: Checkpoint): Promise<Checkpoint> {
  const seen = look ?? (await takeLook(context, tree));
  await changeReview(context, tree, (review) => {
    review.approved = contentOf(tree, seen);
    markSeen(tree, seen);
  });
  return seen;
}

export async function withdrawApproval(context: Context, tree: Tree): Promise<void> {
  await changeReview(context, tree, (review) => (review.approved = null));
}

/** It only reads, and starts no git for a tree that was never approved. */
export async function isApproved(repo: Repository, tree: Tree): Promise<boolean> {
  const { approved } = readReview(tree);
  if (!approved || conditionOf(tree) !== "intact") return false;
  using now = await takeSnapshot(repo, tree);
  return isDeepStrictEqual(approved, contentOf(tree, now.state));
}

/** What lands is the route's commit, whatever the files have become since it was chosen. */
export async function landsApproved(repo: Repository, { tree, head, report }: Route): Promise<boolean> {
  const { approved } = readReview(tree);
  if (!approved) return false;
  return report.dirty
    ? isApproved(repo, tree)
    : approved.files === (await repo.git.text(["rev-parse", `${head}^{tree}`]));
}

function contentOf(tree: Tree, { files, left_out: leftOut }: State): Review["approved"] {
  const stamps = leftOut.flatMap((path) => {
    const entry = rawEntryAt(tree.path, path);
    return entry?.isFile() ? `${path} ${entry.size} ${entry.mtimeMs}` : [];
  });
  return { files, left_out: digest(stamps.sort().join("\0")) };
}

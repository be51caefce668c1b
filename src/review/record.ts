// A tree's unsent comments and its approval. They lie in its admin folder, and so leave and come back with it.
import * as v from "valibot";
import { recordFormat } from "../base/records.ts";
import { reviewPath } from "../worktree/checkpoints/records.ts";
import { withSameTree } from "../worktree/remove/tree-lock.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";

const CommentSchema = v.object({
  id: v.string(),
  /** Null for a pull request's comment on the whole of it. */
  path: v.nullable(v.string()),
  /** From 1. Null for a comment on a whole file. */
  line: v.nullable(v.number()),
  /** `old` is a line that the work has removed. */
  side: v.picklist(["old", "new"]),
  /** The line as it read when the comment was made. */
  quote: v.nullable(v.string()),
  text: v.string(),
  /** Who wrote it on the pull request. Null for the user's own. */
  author: v.nullable(v.string()),
});

const ReviewSchema = v.object({
  /** A slot of the pool keeps its admin folder from one user to the next. */
  tree_id: v.string(),
  comments: v.array(CommentSchema),
  last_id: v.number(),
  /** The forge's ids of the comments that have been pulled, so that none comes twice. */
  pulled: v.array(v.string()),
  /** `files` is a git tree, and `left_out` a digest of the sizes and times of the files that it lacks. */
  approved: v.nullable(v.object({ files: v.string(), left_out: v.string() })),
});

export type Comment = v.InferOutput<typeof CommentSchema>;
export type Review = v.InferOutput<typeof ReviewSchema>;

export const reviewFormat = recordFormat("review record", 1, ReviewSchema);

export function readReview(tree: Tree): Review {
  const stored = reviewFormat.read(reviewPath(tree));
  const { id } = tree.marker;
  return stored?.tree_id === id ? stored : { tree_id: id, comments: [], last_id: 0, pulled: [], approved: null };
}

/** `change` edits the record in place, under the tree's lock. Nothing is stored if it throws. */
export function changeReview<T>(context: Context, given: Tree, change: (review: Review) => T | Promise<T>): Promise<T> {
  return withSameTree(context, given, async (tree) => {
    const review = readReview(tree);
    const result = await change(review);
    reviewFormat.write(reviewPath(tree), review);
    return result;
  });
}

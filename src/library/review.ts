import { approveTree, isApproved } from "../review/approval.ts";
import { addComment, listComments } from "../review/comments.ts";
import { quoteLine } from "../review/quote.ts";
import { rewind } from "../review/rewind.ts";
import { sendComments } from "../review/send.ts";
import { historyOf } from "../worktree/checkpoints/history.ts";
import { takeCheckpoint } from "../worktree/checkpoints/take.ts";
import { openTree } from "./open.ts";
import type { CallOptions, CheckpointInfo, ReviewComment, WorktreeRef } from "./types.ts";

/** Returns the last checkpoint's id if nothing has changed since. One with a `label` is never thinned out. */
export async function checkpointWorktree(
  ref: WorktreeRef,
  options: CallOptions & { label?: string } = {},
): Promise<{ id: string; leftOut: string[] }> {
  const { context, tree } = await openTree(ref, options, "change");
  const { label } = options;
  const { checkpoint, leftOut } = await takeCheckpoint(context, tree, {
    label: label ?? "by a program",
    named: label !== undefined,
  });
  return { id: checkpoint.id, leftOut };
}

/** Newest first. */
export async function listCheckpoints(ref: WorktreeRef, options: CallOptions = {}): Promise<CheckpointInfo[]> {
  return historyOf((await openTree(ref, options, "read")).tree);
}

/** With no `id`, it goes to the newest checkpoint that differs from now. A rewind to `saved` undoes it. */
export async function rewindWorktree(
  ref: WorktreeRef,
  options: CallOptions & { id?: string; force?: boolean } = {},
): Promise<{ id: string; saved: string; spared: string[] }> {
  const { context, tree } = await openTree(ref, options, "change");
  const { to, saved, spared } = await rewind(context, tree, options.id, options);
  return { id: to.id, saved: saved.id, spared };
}

/** `comments` are the unsent ones. */
export async function readReview(
  ref: WorktreeRef,
  options: CallOptions = {},
): Promise<{ approved: boolean; comments: ReviewComment[] }> {
  const { context, tree } = await openTree(ref, options, "read");
  return { approved: await isApproved(context.repo, tree), comments: listComments(tree) };
}

/** `path` starts at the tree's top. */
export async function commentOnWorktree(
  ref: WorktreeRef,
  { path, line, side, text }: { path: string; line: number; side?: "old" | "new"; text: string },
  options: CallOptions = {},
): Promise<ReviewComment> {
  const { context, tree } = await openTree(ref, options, "change");
  return addComment(context, tree, {
    ...(await quoteLine(context.repo, tree, path, line, { old: side === "old" })),
    text,
  });
}

/** `to` is the agent's address. */
export async function sendReview(
  ref: WorktreeRef,
  options: CallOptions = {},
): Promise<{ to: string; comments: ReviewComment[] }> {
  const { context, tree } = await openTree(ref, options, "change");
  return sendComments(context, tree);
}

export async function approveWorktree(ref: WorktreeRef, options: CallOptions = {}): Promise<void> {
  const { context, tree } = await openTree(ref, options, "change");
  await approveTree(context, tree);
}

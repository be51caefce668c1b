// Gives a tree's comments to its leading agent, as one message.
import { RimzError } from "../base/errors.ts";
import { withLock } from "../base/lock.ts";
import { plural, printable } from "../base/text.ts";
import { panesOf, tellAgent } from "../land/panes.ts";
import type { Checkpoint } from "../worktree/checkpoints/records.ts";
import { type Context, statePath } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import { listComments, placeOf } from "./comments.ts";
import { markSeen, takeLook } from "./look.ts";
import { changeReview, type Comment } from "./record.ts";

export interface Sent {
  /** The agent's address. */
  to: string;
  comments: Comment[];
}

/** Marks `look` as seen, or else the tree as it stands. If no agent takes the comments, they stay and nothing is marked. */
export async function sendComments(context: Context, tree: Tree, look?: Checkpoint): Promise<Sent> {
  const { name } = tree;
  // Not the tree's own lock, which the room needs for the checkpoint that comes before the message.
  const lock = statePath(context.repo, "locks/reviews", name);
  return withLock(lock, { what: `the review of ${name}` }, async () => {
    const comments = listComments(tree);
    if (comments.length === 0)
      throw new RimzError(
        "NOT_FOUND",
        `${name} has no comments to send`,
        `add one with \`rimz review comment ${name} PATH:LINE TEXT\``,
      );
    const seen = look ?? (await takeLook(context, tree));
    const to = await tellAgent(tree, await panesOf(context), reviewMessage(comments));
    if (!to) {
      const hint = `they stay; start one with \`rimz agents AGENT -w ${name}\`, and send again`;
      throw new RimzError("NO_LIVE_AGENT", `no agent is running in ${name} to take the comments`, hint);
    }
    await changeReview(context, tree, (review) => {
      review.comments = review.comments.filter(
        (one) => !comments.some(({ id, text }) => id === one.id && text === one.text),
      );
      markSeen(tree, seen);
    });
    return { to, comments };
  });
}

/** Every line of another author's text is marked as theirs, so that none of it passes for the user's. */
export function reviewMessage(comments: Comment[]): string {
  const entries = comments.map((comment, index) => {
    const { quote, text, author } = comment;
    const heading = `${index + 1}. ${placeOf(comment)}${author === null ? "" : `, from ${author} on the pull request`}`;
    const lines = text
      .trim()
      .split(/\r\n|[\n\r\u2028\u2029]/)
      .map((line) => (author === null ? line : `| ${line}`));
    return [printable(heading), ...(quote === null ? [] : [`> ${quote}`]), ...lines].join("\n   ");
  });
  return [`Review of your work, with ${plural(comments.length, "comment")}. Please address each.`, ...entries].join(
    "\n\n",
  );
}

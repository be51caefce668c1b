// Comments wait on disk until they are sent.
import { RimzError } from "../base/errors.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import { changeReview, type Comment, readReview, type Review } from "./record.ts";

export type Draft = Omit<Comment, "id" | "author"> & Partial<Pick<Comment, "author">>;

const LONGEST_TEXT = 65_536;
/** A minified file is one line. */
const LONGEST_QUOTE = 500;

/** In the order in which they were made. */
export const listComments = (tree: Tree): Comment[] => readReview(tree).comments;

export function addComment(context: Context, tree: Tree, draft: Draft): Promise<Comment> {
  return changeReview(context, tree, (review) => appendComment(review, { ...draft, text: checked(draft.text) }));
}

export function appendComment(review: Review, { path, line, side, quote, text, author = null }: Draft): Comment {
  const comment = { id: `c${++review.last_id}`, path, line, side, quote: quote && quoteOf(quote), text, author };
  review.comments.push(comment);
  return comment;
}

/** What a comment keeps of a line. */
export function quoteOf(line: string): string {
  const text = line.replace(/^\ufeff|\r$/g, "");
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).toWellFormed()}…` : text;
}

export function editComment(context: Context, tree: Tree, id: string, text: string): Promise<Comment> {
  return changeReview(context, tree, (review) => Object.assign(find(tree, review, id), { text: checked(text) }));
}

export function dropComments(context: Context, tree: Tree, ids: string[]): Promise<Comment[]> {
  return changeReview(context, tree, (review) => {
    const dropped = [...new Set(ids)].map((id) => find(tree, review, id));
    review.comments = review.comments.filter((comment) => !dropped.includes(comment));
    return dropped;
  });
}

/** Such as `src/a.ts:12`. */
export function placeOf({ path, line, side }: Pick<Comment, "path" | "line" | "side">): string {
  if (path === null) return "the whole change";
  return line === null ? path : `${path}:${line}${side === "old" ? " (before the change)" : ""}`;
}

function find({ name }: Tree, { comments }: Review, id: string): Comment {
  const comment = comments.find((one) => one.id === id);
  if (comment) return comment;
  throw new RimzError(
    "NOT_FOUND",
    `${name} has no unsent comment \`${id}\``,
    `\`rimz review list ${name}\` shows them`,
  );
}

function checked(text: string): string {
  if (text.trim() === "") throw new RimzError("USAGE", "the comment is empty", "say what should change");
  if (text.length <= LONGEST_TEXT) return text;
  throw new RimzError(
    "USAGE",
    `a comment holds at most ${LONGEST_TEXT} characters`,
    "put it in a file, and name the file",
  );
}

import { printable } from "../../base/text.ts";
import { placeOf } from "../../review/comments.ts";
import type { Comment } from "../../review/record.ts";
import { paint, printableLines } from "../output.ts";

export function commentsText(comments: Comment[]): string {
  return comments.map(commentText).join("\n\n");
}

function commentText(comment: Comment): string {
  const { id, author, quote, text } = comment;
  const heading = [
    paint.dim(id),
    paint.bold(printable(placeOf(comment))),
    ...(author === null ? [] : [paint.yellow(printable(`from ${author}`))]),
  ];
  const quoted = quote === null ? [] : [paint.dim(`> ${printableLines(quote)}`)];
  return [heading.join("  "), ...quoted, ...printableLines(text.trim()).split("\n")].join("\n    ");
}

// What the viewer scrolls through, a row of the screen each: the list of files, then each file with its comments.

import wrapAnsi from "wrap-ansi";
import { placeOf, quoteOf } from "../../../review/comments.ts";
import type { Comment } from "../../../review/record.ts";
import type { ChangedFile, Line } from "./changed-files.ts";
import { type Range, visibleText, wrap } from "./line-text.ts";

export type Row =
  | { kind: "blank"; file?: ChangedFile }
  | { kind: "entry"; file: ChangedFile; comments: number }
  | { kind: "title"; file: ChangedFile; isFolded: boolean }
  | { kind: "gap"; file: ChangedFile; lines: number }
  | { kind: "line"; file: ChangedFile; line: Line; text: string; piece: Range; startsHunk: boolean }
  | { kind: "comment"; file?: ChangedFile | undefined; comment: Comment; text: string; isQuote: boolean };

export interface Contents {
  files: ChangedFile[];
  comments: Comment[];
  folded: Set<string>;
}

/** The columns left of a line's text: the cursor, a number, and the sign. */
export function gutterOf(files: ChangedFile[]): number {
  const lastLines = files.flatMap(({ hunks }) => hunks.at(-1)?.slice(-8) ?? []);
  return String(lastLines.reduce((most, { number }) => Math.max(most, number), 99)).length + 4;
}

export function textOf({ text, lacksNewline }: Line, { isCrlf }: ChangedFile): string {
  return visibleText(text, isCrlf) + (lacksNewline ? " ⊘" : "");
}

export function layOut({ files, comments, folded }: Contents, columns: number): Row[] {
  const width = Math.max(8, columns - gutterOf(files));
  const on = ({ path }: ChangedFile) => comments.filter((comment) => comment.path === path);
  const rows = files.map((file): Row => ({ kind: "entry", file, comments: on(file).length }));
  const addComment = (comment: Comment, file?: ChangedFile, hasLine = false) => {
    const add = (text: string, isQuote: boolean) => rows.push({ kind: "comment", file, comment, text, isQuote });
    if (!hasLine) add(visibleText(`${placeOf(comment)}  ${comment.quote?.trim() ?? ""}`), true);
    const said = (comment.author ? `${comment.author}: ` : "") + comment.text;
    const visible = said.split(/\r?\n/).map((line) => visibleText(line));
    for (const text of wrapAnsi(visible.join("\n"), width, { hard: true, trim: false }).split("\n")) add(text, false);
  };

  const elsewhere = comments.filter(({ path }) => !files.some((file) => file.path === path));
  if (elsewhere.length > 0) rows.push({ kind: "blank" });
  for (const comment of elsewhere) addComment(comment);

  for (const file of files) {
    const hunks = folded.has(file.path) ? [] : file.hunks;
    rows.push({ kind: "blank" }, { kind: "title", file, isFolded: hunks !== file.hunks });
    const placed = on(file).map((comment) => ({ comment, at: lineOf(comment, hunks.flat()) }));
    for (const { comment, at } of placed) if (!at) addComment(comment, file);
    let reached: number | undefined;
    for (const hunk of hunks) {
      if (reached !== undefined) rows.push({ kind: "gap", file, lines: hunk[0]!.position - reached });
      const firstChange = hunk.find(({ sign }) => sign !== " ");
      for (const line of hunk) {
        const text = textOf(line, file);
        for (const piece of wrap(text, width))
          rows.push({ kind: "line", file, line, text, piece, startsHunk: line === firstChange && piece[0] === 0 });
        for (const { comment, at } of placed) if (at === line) addComment(comment, file, true);
        reached = line.position + Number(line.sign !== "-");
      }
    }
  }
  return rows;
}

/** The nearest line that still reads as it did, since edits above it move it. */
function lineOf({ side, line, quote }: Comment, lines: Line[]): Line | undefined {
  if (line === null) return undefined;
  const readsSo = ({ number, text }: Line) => (quote === null ? number === line : quoteOf(text) === quote);
  return lines
    .filter((one) => (one.sign === "-") === (side === "old") && readsSo(one))
    .sort((a, b) => Math.abs(a.number - line) - Math.abs(b.number - line))[0];
}

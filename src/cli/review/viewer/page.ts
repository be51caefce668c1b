// A place in the rows: the cursor, the part that is on screen, folds and the search.

import type { Comment } from "../../../review/record.ts";
import type { ChangedFile } from "./changed-files.ts";
import { matchesIn } from "./line-text.ts";
import { type Contents, layOut, type Row } from "./rows.ts";

/** Rows kept in sight above and below the cursor. */
const MARGIN = 3;

export class Page implements Contents {
  files: ChangedFile[] = [];
  comments: Comment[] = [];
  readonly folded = new Set<string>();
  rows: Row[] = [];
  cursor = 0;
  top = 0;
  query = "";
  height = 1;
  #columns = 0;
  readonly #known = new Set<string>();

  get row(): Row | undefined {
    return this.rows[this.cursor];
  }

  /** Shows other contents, at the same place as far as they have it. A file keeps the fold that the user gave it. */
  show({ files = this.files, comments = this.comments }: Partial<Contents>): void {
    for (const { path, noise } of files) {
      if (noise && !this.#known.has(path)) this.folded.add(path);
      this.#known.add(path);
    }
    const [was, offset] = [this.row, this.cursor - this.top];
    Object.assign(this, { files, comments });
    this.rows = this.#columns > 0 ? layOut(this, this.#columns) : [];
    this.cursor = was ? this.#indexNear(was) : 0;
    this.top = this.cursor - offset;
    this.moveTo(this.cursor);
  }

  resize(columns: number, height: number): void {
    if (columns === this.#columns && height === this.height) return;
    [this.#columns, this.height] = [columns, Math.max(1, height)];
    this.show({});
  }

  moveTo(index: number): void {
    const margin = Math.min(MARGIN, (this.height - 1) >> 1);
    this.cursor = clamp(index, 0, this.rows.length - 1);
    this.#setTop(clamp(this.top, this.cursor + margin + 1 - this.height, this.cursor - margin));
  }

  /** Moves the rows and the cursor together, as a page of less does. */
  scroll(rows: number): void {
    this.#setTop(this.top + rows);
    this.moveTo(this.cursor + rows);
  }

  /** Moves the rows, and the cursor only to keep it in sight. */
  slide(rows: number): void {
    this.#setTop(this.top + rows);
    this.cursor = clamp(this.cursor, this.top, this.top + this.height - 1);
  }

  /** Goes to the next or the previous row that `fits`. False if there is none. */
  jump(step: 1 | -1, fits: (row: Row) => boolean, from = this.cursor): boolean {
    for (let index = from + step; this.rows[index]; index += step) {
      if (!fits(this.rows[index]!)) continue;
      this.cursor = index;
      this.#setTop(this.rows[index]!.kind === "title" ? index : index - Math.min(MARGIN + 1, this.height >> 1));
      return true;
    }
    return false;
  }

  goTo(kind: "entry" | "title", file: ChangedFile): void {
    this.jump(1, (row) => row.kind === kind && row.file === file, -1);
  }

  toggleFold(file: ChangedFile): void {
    if (!this.folded.delete(file.path)) this.folded.add(file.path);
    this.show({});
  }

  /** Goes round the end. Folded files are not searched. */
  search(step: 1 | -1): boolean {
    const fits = (row: Row) => {
      if (row.kind === "title") return matchesIn(row.file.path, this.query).length > 0;
      if (row.kind === "comment") return matchesIn(row.text, this.query).length > 0;
      if (row.kind !== "line") return false;
      // A match may run on into the line's next row.
      const [start, end] = row.piece;
      return matchesIn(row.text.slice(start, end + this.query.length - 1), this.query).length > 0;
    };
    return this.jump(step, fits) || this.jump(step, fits, step > 0 ? -1 : this.rows.length);
  }

  #setTop(top: number): void {
    this.top = clamp(top, 0, this.rows.length - this.height);
  }

  #indexNear(was: Row): number {
    if (was.kind === "entry" || !was.file) return this.cursor;
    const find = (fits: (row: Row) => boolean) =>
      this.rows.findIndex((row) => row.file?.path === was.file?.path && fits(row));
    const number = was.kind === "line" ? was.line.position : was.kind === "comment" ? was.comment.line : null;
    const candidates = [
      find((row) => row.kind === "comment" && was.kind === "comment" && row.comment.id === was.comment.id),
      find((row) => row.kind === "line" && was.kind === "line" && row.line === was.line),
      find((row) => row.kind === "line" && number !== null && row.line.position >= number),
      find((row) => row.kind === "title"),
    ];
    return candidates.find((index) => index >= 0) ?? 0;
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

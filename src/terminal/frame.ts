import type { Rect } from "../layout/tile.ts";
import {
  CLUSTER,
  columnsOf,
  createRow,
  DECORATED,
  decorationAt,
  HAS_TEXT,
  type Row,
  rowText,
  SPACE,
  textAt,
  WIDTH_SHIFT,
  widthAt,
  WORDS,
} from "./grid/cells.ts";
import { type Style, styleBackground, styleForeground } from "./grid/style.ts";
import { type Glyph, glyphsOf } from "./width.ts";

export interface FrameCursor {
  x: number;
  y: number;
  /** As in DECSCUSR: 0 is the user's default, then block, underline and bar, each blinking and then steady. */
  shape?: number;
}

/** What one outer terminal should show. It holds no control character and no half of a wide one. Drawing is clipped. */
export class Frame {
  readonly cols: number;
  readonly rows: number;
  readonly grid: readonly Row[];
  /** Goes up for a row whenever it is drawn on, so that a painter can skip the others. */
  readonly revisions: number[];
  /** Hidden when undefined. */
  cursor: FrameCursor | undefined;
  readonly #blank: Row;

  constructor(cols: number, rows: number) {
    this.cols = cols;
    this.rows = rows;
    this.grid = Array.from({ length: rows }, () => createRow(cols, SPACE));
    this.revisions = this.grid.map(() => 0);
    this.#blank = createRow(cols, SPACE);
  }

  clear(): void {
    for (let y = 0; y < this.rows; y++) this.#touch(y)!.cells.set(this.#blank.cells);
    this.cursor = undefined;
  }

  /** Returns the columns that it used. */
  text(x: number, y: number, text: string, style: Style = {}, maxWidth = Infinity): number {
    const row = this.#touch(y);
    if (!row) return 0;
    const end = Math.min(x + maxWidth, this.cols);
    const [fg, bg] = [styleForeground(style), styleBackground(style)];
    let at = x;
    for (const glyph of glyphsOf(text)) {
      if (at + glyph.width > end) break;
      if (at >= 0) putGlyph(row, at, glyph, fg, bg);
      at += glyph.width;
    }
    return at - x;
  }

  fill(rect: Rect, char = " ", style: Style = {}): void {
    const { left, right, rows } = this.#clip(rect);
    const [glyph = { text: " ", width: 1 }] = glyphsOf(char);
    const [fg, bg] = [styleForeground(style), styleBackground(style)];
    for (const row of rows)
      for (let x = left; x + glyph.width <= right; x += glyph.width) putGlyph(row, x, glyph, fg, bg);
  }

  /** Lays a style over cells and keeps their text. A wide character is restyled whole if either half is inside. */
  restyle(rect: Rect, style: Style): void {
    const { left, right, rows } = this.#clip(rect);
    if (left >= right) return;
    for (const row of rows) {
      for (let x = widthAt(row, left) === 0 ? left - 1 : left; x < right; x++) {
        if (widthAt(row, x) === 0) continue;
        row.cells[x * WORDS + 1] = styleForeground(style, row.cells[x * WORDS + 1]);
        row.cells[x * WORDS + 2] = styleBackground(style, row.cells[x * WORDS + 2]);
      }
    }
  }

  /** Draws `width` columns of a pane's row, with blanks where the row is shorter or missing. */
  drawRow(x: number, y: number, width: number, source: Row = this.#blank): void {
    const row = this.#touch(y);
    const left = Math.max(x, 0);
    const right = Math.min(x + width, this.cols);
    if (!row || left >= right) return;
    splitWideAt(row, left);
    splitWideAt(row, right);
    const end = Math.max(left, Math.min(right, x + columnsOf(source)));
    copyWholeGlyphs(source, left - x, row, left, end);
    if (end < right) row.cells.set(this.#blank.cells.subarray(end * WORDS, right * WORDS), end * WORDS);
  }

  lines(): string[] {
    return this.grid.map((row) => rowText(row).replace(/ +$/, ""));
  }

  #touch(y: number): Row | undefined {
    if (y < 0 || y >= this.rows) return undefined;
    this.revisions[y]!++;
    return this.grid[y];
  }

  #clip({ x, y, width, height }: Rect) {
    const rows: Row[] = [];
    for (let at = Math.max(y, 0); at < Math.min(y + height, this.rows); at++) rows.push(this.#touch(at)!);
    return { left: Math.max(x, 0), right: Math.min(x + width, this.cols), rows };
  }
}

function putGlyph(row: Row, x: number, { text, width }: Glyph, fg: number, bg: number): void {
  splitWideAt(row, x);
  splitWideAt(row, x + width);
  const code = text.codePointAt(0)!;
  const isCluster = text.length > (code > 0xffff ? 2 : 1);
  if (isCluster) row.clusters[x] = text;
  row.cells[x * WORDS] = (isCluster ? CLUSTER : code) | (width << WIDTH_SHIFT);
  row.cells[x * WORDS + 1] = fg;
  row.cells[x * WORDS + 2] = bg;
  if (width === 2) row.cells.fill(0, (x + 1) * WORDS, (x + 2) * WORDS);
}

/** Turns a wide character that straddles the left edge of column `x` into two spaces. */
function splitWideAt(row: Row, x: number): void {
  if (widthAt(row, x) !== 0) return;
  const { cells } = row;
  cells[(x - 1) * WORDS] = SPACE;
  cells[(x - 1) * WORDS + 2]! &= ~DECORATED;
  cells.copyWithin(x * WORDS, (x - 1) * WORDS, x * WORDS);
}

/** Empty cells and stray halves of wide characters arrive as spaces. */
function copyWholeGlyphs(source: Row, from: number, target: Row, left: number, right: number): void {
  const input = source.cells;
  const output = target.cells;
  for (let x = left, column = from; x < right; x++, column++) {
    const read = column * WORDS;
    const write = x * WORDS;
    const content = input[read]!;
    const isWide = content >>> WIDTH_SHIFT === 2;
    const isWhole = (content & HAS_TEXT) !== 0 && (!isWide || (x + 1 < right && input[read + WORDS] === 0));
    output[write] = isWhole ? content : SPACE;
    output[write + 1] = input[read + 1]!;
    output[write + 2] = input[read + 2]!;
    if (content & CLUSTER) target.clusters[x] = textAt(source, column);
    if (input[read + 2]! & DECORATED) target.decorations[x] = decorationAt(source, column);
    if (isWide && isWhole) {
      output[write + 3] = output[write + 4] = output[write + 5] = 0;
      x++;
      column++;
    }
  }
}

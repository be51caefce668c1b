import type { Frame, FrameCursor } from "../frame.ts";
import {
  CLUSTER,
  CODE_POINT,
  copyCells,
  createRow,
  DECORATED,
  decorationAt,
  type Row,
  sameDecoration,
  SPACE,
  textAt,
  UNDECORATED,
  WIDTH_SHIFT,
  WORDS,
} from "../grid/cells.ts";
import type { ColorDepth } from "./outer-terminal.ts";
import { Pen } from "./pen.ts";

/** Rewriting up to this many unchanged cells is shorter than moving over them. */
const SHORT_GAP = 4;
/** Erasing is shorter than writing more spaces than this. */
const LONG_BLANK = 10;
const UNKNOWN = -1;

/** Keeps one outer terminal in step with frames, sending only what changed. */
export class Painter {
  readonly #pen: Pen;
  #shown: Row[] = [];
  #frame: Frame | undefined;
  #revisions: number[] = [];
  #cols = UNKNOWN;
  #output = "";
  #x = UNKNOWN;
  #y = UNKNOWN;
  #cursorVisible = false;
  #cursorShape = 0;

  constructor(colors: ColorDepth) {
    this.#pen = new Pen(colors);
  }

  /** Makes the next paint start from a cleared screen, for when the terminal may no longer show what it was sent. */
  invalidate(): void {
    this.#cols = this.#cursorShape = UNKNOWN;
  }

  paint(frame: Frame): string {
    this.#output = "";
    const isFresh = frame.cols !== this.#cols || frame.rows !== this.#shown.length;
    if (isFresh) this.#clearScreen(frame);
    if (isFresh || frame !== this.#frame) this.#revisions = frame.revisions.map(() => UNKNOWN);
    this.#frame = frame;
    let changedRows = 0;
    for (let y = 0; y < frame.rows; y++) {
      if (this.#revisions[y] === frame.revisions[y]) continue;
      this.#revisions[y] = frame.revisions[y]!;
      const row = frame.grid[y]!;
      const shown = this.#shown[y]!;
      const first = nextChange(row, shown, 0);
      if (first === frame.cols) continue;
      this.#paintRow(row, shown, first, y);
      copyCells(row, first, shown, first, frame.cols - first);
      changedRows++;
    }
    this.#output += this.#pen.change(0, 0, UNDECORATED);

    // An echoed key goes out bare. Anything larger is shown at once, without the cursor flitting over it.
    const isLarge = isFresh || changedRows > 1;
    if (isLarge) this.#cursorVisible = false;
    this.#placeCursor(frame.cursor, frame);
    return isLarge ? `\x1b[?2026h\x1b[?25l${this.#output}\x1b[?2026l` : this.#output;
  }

  #clearScreen({ cols, rows }: Frame): void {
    this.#shown = Array.from({ length: rows }, () => createRow(cols, SPACE));
    this.#cols = cols;
    this.#x = this.#y = UNKNOWN;
    this.#output += "\x1b[0m\x1b[2J";
  }

  #paintRow(row: Row, shown: Row, first: number, y: number): void {
    let damagedTo = 0;
    for (let x = first, change = first; x < this.#cols;) {
      if (change < x) change = x < damagedTo ? x : nextChange(row, shown, x);
      if (change === this.#cols) return;
      if (change - x > SHORT_GAP) x = change;
      this.#moveTo(x, y);

      const blanks = countBlanks(row, x);
      if (blanks > LONG_BLANK) {
        this.#output +=
          this.#pen.change(0, 0, UNDECORATED) + (x + blanks === this.#cols ? "\x1b[K" : `\x1b[${blanks}X`);
        x += blanks;
        continue;
      }
      const content = row.cells[x * WORDS]!;
      this.#output += this.#pen.change(row.cells[x * WORDS + 1]!, row.cells[x * WORDS + 2]!, decorationAt(row, x));
      if (hasAgreedWidth(content)) {
        this.#output += String.fromCharCode(content & CODE_POINT);
        this.#x += content >>> WIDTH_SHIFT;
      } else {
        damagedTo = Math.max(damagedTo, x + this.#paintDisputed(textAt(row, x), content >>> WIDTH_SHIFT));
      }
      x += content >>> WIDTH_SHIFT;
    }
  }

  /**
   * Terminals disagree on the width of emoji and the like. Such a glyph gets cleared cells in case it comes out
   * narrower, and the cursor is placed anew after it. Returns how many columns it may have covered.
   */
  #paintDisputed(text: string, width: number): number {
    this.#output += `\x1b[${width}X${text}`;
    this.#x = UNKNOWN;
    return Math.max(2, text.length);
  }

  #moveTo(x: number, y: number): void {
    if (y !== this.#y) this.#output += `\x1b[${y + 1};${x + 1}H`;
    else if (x !== this.#x) this.#output += `\x1b[${x + 1}G`;
    this.#x = x;
    this.#y = y;
  }

  #placeCursor(cursor: FrameCursor | undefined, { cols, rows }: Frame): void {
    const isVisible = cursor !== undefined && cursor.x >= 0 && cursor.x < cols && cursor.y >= 0 && cursor.y < rows;
    if (isVisible) {
      const { x, y, shape = 0 } = cursor;
      this.#moveTo(x, y);
      if (shape !== this.#cursorShape) this.#output += `\x1b[${shape} q`;
      this.#cursorShape = shape;
    }
    if (isVisible !== this.#cursorVisible) this.#output += isVisible ? "\x1b[?25h" : "\x1b[?25l";
    this.#cursorVisible = isVisible;
  }
}

/** The first column from `x` on where two rows differ, or their width. */
function nextChange(row: Row, shown: Row, x: number): number {
  const now = row.cells;
  const before = shown.cells;
  for (let at = x * WORDS; at < now.length; at += WORDS, x++) {
    if (now[at] !== before[at] || now[at + 1] !== before[at + 1] || now[at + 2] !== before[at + 2]) break;
    if (now[at]! & CLUSTER && row.clusters[x] !== shown.clusters[x]) break;
    if (now[at + 2]! & DECORATED && !sameDecoration(decorationAt(row, x), decorationAt(shown, x))) break;
  }
  return x;
}

function countBlanks({ cells }: Row, x: number): number {
  let at = x * WORDS;
  while (at < cells.length && cells[at] === SPACE && cells[at + 1] === 0 && cells[at + 2] === 0) at += WORDS;
  return at / WORDS - x;
}

/** Latin, Greek, Cyrillic, box drawing, braille, kana, and the common Han and Hangul. */
function hasAgreedWidth(content: number): boolean {
  if (content & CLUSTER) return false;
  const code = content & CODE_POINT;
  if (code < 0x483) return code !== 0xad;
  return (
    (code >= 0x2500 && code <= 0x259f) ||
    (code >= 0x2800 && code <= 0x28ff) ||
    (code >= 0x3000 && code <= 0x3029) ||
    (code >= 0x3041 && code <= 0x30ff) ||
    (code >= 0x4e00 && code <= 0x9fff) ||
    (code >= 0xac00 && code <= 0xd7a3)
  );
}

// A cell is three 32-bit words: content, foreground, background. The layout is xterm's own, so that a line of its
// screen can be read in place.
export const WORDS = 3;

// Content: a code point or the CLUSTER flag, and a width. The right half of a wide character is 0.
export const CODE_POINT = 0x1fffff;
export const CLUSTER = 0x200000;
export const HAS_TEXT = CODE_POINT | CLUSTER;
export const WIDTH_SHIFT = 22;
/** A cell that was never written, or was erased. */
export const EMPTY = 1 << WIDTH_SHIFT;
export const SPACE = EMPTY | 0x20;

// Both colour words: a mode, then a palette index or 24 bits of RGB. Mode 0 is the terminal's default.
export const COLOR = 0x3ffffff;
export const COLOR_MODE = 0x3000000;
export const PALETTE_16 = 0x1000000;
export const PALETTE_256 = 0x2000000;
export const RGB = 0x3000000;

// Flags of the foreground word.
export const INVERSE = 1 << 26;
export const BOLD = 1 << 27;
export const UNDERLINE = 1 << 28;
export const BLINK = 1 << 29;
export const INVISIBLE = 1 << 30;
export const STRIKETHROUGH = 1 << 31;

// Flags of the background word.
export const ITALIC = 1 << 26;
export const DIM = 1 << 27;
export const DECORATED = 1 << 28;
export const OVERLINE = 1 << 30;

export const UNDERLINE_STYLE_SHIFT = 26;

export interface Decoration {
  /** A colour word, with the underline's style (1 to 5, as in SGR 4:N) above it. */
  underline: number;
  /** OSC 8's `parameters;uri`, or "". */
  link: string;
}

export const UNDECORATED: Decoration = { underline: 0, link: "" };

/** `clusters` and `decorations` are by column, and count only where the cell has the CLUSTER or DECORATED flag. */
export interface Row {
  cells: Uint32Array;
  clusters: Record<number, string>;
  decorations: Record<number, Decoration>;
  /** Whether it continues the row above. */
  wrapped: boolean;
}

export function createRow(cols: number, content = EMPTY): Row {
  const cells = new Uint32Array(cols * WORDS);
  for (let at = 0; at < cells.length; at += WORDS) cells[at] = content;
  return { cells, clusters: {}, decorations: {}, wrapped: false };
}

export function columnsOf(row: Row): number {
  return row.cells.length / WORDS;
}

export function widthAt(row: Row, x: number): number {
  return (row.cells[x * WORDS] ?? EMPTY) >>> WIDTH_SHIFT;
}

/** " " for an empty cell, and "" for the right half of a wide character. */
export function textAt(row: Row, x: number): string {
  const content = row.cells[x * WORDS] ?? EMPTY;
  if (content & CLUSTER) return row.clusters[x] ?? " ";
  if (content & CODE_POINT) return String.fromCodePoint(content & CODE_POINT);
  return x > 0 && widthAt(row, x - 1) === 2 ? "" : " ";
}

/** Whether a cell holds text in the default colour or near white, as typed text is and a hint is not. */
export function isBrightTextAt(row: Row, x: number): boolean {
  const [foreground = 0, background = 0] = row.cells.subarray(x * WORDS + 1, (x + 1) * WORDS);
  if (textAt(row, x) === " " || background & DIM) return false;
  const mode = foreground & COLOR_MODE;
  if (mode === RGB) return (foreground & 0xe0e0e0) === 0xe0e0e0;
  return mode === 0 || [15, 231, 254, 255].includes(foreground & 0xff);
}

export function decorationAt(row: Row, x: number): Decoration {
  return (row.cells[x * WORDS + 2]! & DECORATED && row.decorations[x]) || UNDECORATED;
}

export function sameDecoration(a: Decoration, b: Decoration): boolean {
  return a.underline === b.underline && a.link === b.link;
}

/** The columns up to the end of the last character that was written. */
export function textLength(row: Row): number {
  let x = columnsOf(row) - 1;
  while (x >= 0 && !(row.cells[x * WORDS]! & HAS_TEXT)) x--;
  return x < 0 ? 0 : Math.min(x + widthAt(row, x), columnsOf(row));
}

export function rowText(row: Row, from = 0, to = Infinity): string {
  // A string for each cell would make the text of a full scrollback take seconds.
  const units: number[] = [];
  const { cells } = row;
  for (let x = from, end = Math.min(to, textLength(row)); x < end; x++) {
    const code = cells[x * WORDS]! & HAS_TEXT;
    if (code > 0 && code <= 0xffff) units.push(code);
    else for (let text = textAt(row, x), at = 0; at < text.length; at++) units.push(text.charCodeAt(at));
  }
  return String.fromCharCode(...units);
}

export function copyCells(source: Row, from: number, target: Row, to: number, count: number): void {
  const { cells } = source;
  target.cells.set(cells.subarray(from * WORDS, (from + count) * WORDS), to * WORDS);
  for (let x = from; x < from + count; x++) {
    if (cells[x * WORDS]! & CLUSTER) target.clusters[to + x - from] = textAt(source, x);
    if (cells[x * WORDS + 2]! & DECORATED) target.decorations[to + x - from] = decorationAt(source, x);
  }
}

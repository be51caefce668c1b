// A row as bytes: whether it is wrapped, then its cells up to the last that shows anything. An ASCII cell is its own
// byte, and attributes are written only where they change.
import {
  CLUSTER,
  DECORATED,
  decorationAt,
  EMPTY,
  type Row,
  sameDecoration,
  textAt,
  UNDECORATED,
  WIDTH_SHIFT,
  WORDS,
} from "../grid/cells.ts";

const Tag = { empty: 0, foreground: 1, background: 2, wide: 3, content: 4, decoration: 5, last: 5 } as const;
const WIDE = 2 << WIDTH_SHIFT;
/** The most that a cell takes, apart from the text of a cluster or a link. */
const CELL_BYTES = 24;

/** Holds the row that was last encoded. */
export let encoded = Buffer.allocUnsafeSlow(1 << 14);

/** Encodes a row, known to be empty from column `extent` on, into `encoded`. Returns the length. */
export function encodeRow(row: Row, extent: number): number {
  const { cells } = row;
  let end = extent * WORDS;
  while (end > 0 && cells[end - WORDS] === EMPTY && (cells[end - 2]! | cells[end - 1]!) === 0) end -= WORDS;

  const cellBytes = (end / WORDS + 1) * CELL_BYTES;
  let bytes = reserve(cellBytes);
  bytes[0] = Number(row.wrapped);
  const plain = putPlainCells(bytes, cells, end);
  let length = 1 + plain;
  let fg = 0;
  let bg = 0;
  let decoration = UNDECORATED;
  for (let at = plain * WORDS; at < end; at += WORDS) {
    if ((cells[at + 1]! | 0) !== fg) length = putWord(bytes, length, Tag.foreground, (fg = cells[at + 1]! | 0));
    if ((cells[at + 2]! | 0) !== bg) length = putWord(bytes, length, Tag.background, (bg = cells[at + 2]! | 0));
    if (bg & DECORATED && !sameDecoration(decoration, decorationAt(row, at / WORDS))) {
      decoration = decorationAt(row, at / WORDS);
      length = putText(putWord(bytes, length, Tag.decoration, decoration.underline), decoration.link, cellBytes);
      bytes = encoded;
    }

    const content = cells[at]!;
    if (content >>> 8 === EMPTY >>> 8) {
      bytes[length++] = content;
    } else if (content >>> 16 === WIDE >>> 16 && cells[at + WORDS] === 0) {
      bytes[length++] = Tag.wide;
      bytes[length++] = content;
      bytes[length++] = content >>> 8;
      at += WORDS;
    } else {
      length = putWord(bytes, length, Tag.content, content);
      if (content & CLUSTER) length = putText(length, textAt(row, at / WORDS), cellBytes);
      bytes = encoded;
    }
  }
  return length;
}

/** Most rows are nothing but ASCII in the default colours, for which a loop of its own is far faster. Returns a count. */
function putPlainCells(bytes: Buffer, cells: Uint32Array, end: number): number {
  let count = 0;
  for (let at = 0; at < end; at += WORDS) {
    const content = cells[at]!;
    if (((content ^ EMPTY) >>> 8) | cells[at + 1]! | cells[at + 2]!) break;
    bytes[++count] = content;
  }
  return count;
}

function reserve(size: number): Buffer {
  if (size > encoded.length) encoded = Buffer.concat([encoded], size * 2);
  return encoded;
}

function putWord(bytes: Buffer, at: number, tag: number, word: number): number {
  bytes[at] = tag;
  bytes[at + 1] = word;
  bytes[at + 2] = word >> 8;
  bytes[at + 3] = word >> 16;
  bytes[at + 4] = word >> 24;
  return at + 5;
}

function putText(at: number, text: string, spare: number): number {
  const length = reserve(at + 2 + text.length * 3 + spare).write(text, at + 2);
  return encoded.writeUInt16LE(length, at) + length;
}

let decoded = new Uint32Array(0);

/** The row comes back only as wide as what it shows. */
export function decodeRow(bytes: Buffer): Row {
  if (decoded.length < bytes.length * WORDS) decoded = new Uint32Array(bytes.length * WORDS * 2);
  const row: Row = { cells: decoded, clusters: {}, decorations: {}, wrapped: bytes[0] === 1 };
  let [at, x, fg, bg] = [1, 0, 0, 0];
  let decoration = UNDECORATED;

  const takeWord = () => bytes.readInt32LE((at += 4) - 4);
  const takeShort = () => bytes.readUInt16LE((at += 2) - 2);
  const takeText = (length: number) => bytes.toString("utf8", at, (at += length));
  const addCell = (content: number) => {
    if (content & CLUSTER) row.clusters[x] = takeText(takeShort());
    if (bg & DECORATED) row.decorations[x] = decoration;
    decoded[x * WORDS] = content;
    decoded[x * WORDS + 1] = fg;
    decoded[x++ * WORDS + 2] = bg;
  };

  while (at < bytes.length) {
    const tag = bytes[at++]!;
    if (tag > Tag.last || tag === Tag.empty) addCell(EMPTY | tag);
    else if (tag === Tag.foreground) fg = takeWord();
    else if (tag === Tag.background) bg = takeWord();
    else if (tag === Tag.content) addCell(takeWord());
    else if (tag === Tag.decoration) decoration = { underline: takeWord(), link: takeText(takeShort()) };
    else {
      addCell(WIDE | takeShort());
      addCell(0);
    }
  }
  row.cells = decoded.slice(0, x * WORDS);
  return row;
}

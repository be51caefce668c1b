import { CLUSTER, DECORATED, EMPTY, HAS_TEXT, WIDTH_SHIFT, WORDS } from "../grid/cells.ts";
import type { Core } from "./internals.ts";
import { CharKind, CLUSTER_LIMIT, joins, kindOf, unicode, widthOf, withWidth } from "./unicode.ts";

/**
 * Puts a fast path in front of xterm's printing: ordinary characters go straight into the line. The rest (wrapping,
 * clusters, insert mode, line drawing sets) still goes through xterm, a character at a time.
 */
export function takeOverPrinting(core: Core): void {
  const handler = core._inputHandler;
  const printWithXterm = handler.print.bind(handler);
  handler.print = (codes, start, end) => {
    const canRun = isOrdinary(core);
    for (let at = start; at < end; at++) {
      if (canRun) at = printRun(core, codes, at, end);
      if (at < end && prepareToPrint(core, codes[at]!) === "print") printWithXterm(codes, at, at + 1);
    }
  };
}

export function isOrdinary({ _charsetService, coreService, _inputHandler }: Core): boolean {
  return !_charsetService.charset && !coreService.modes.insertMode && !(_inputHandler._curAttrData.bg & DECORATED);
}

/** Prints characters that stand alone, as far as they fit on the line. Returns where it stopped. */
export function printRun(core: Core, codes: Uint32Array, start: number, end: number): number {
  const buffer = core._bufferService.buffers.active;
  const line = buffer.lines.get(buffer.y);
  const cells = line._data;
  const { fg, bg } = core._inputHandler._curAttrData;
  const first = buffer.x * WORDS;
  const isOnBlank = (fg | bg) === 0 && buffer.x >= line.extent;
  const fitting = Math.min(end, start + line.length - buffer.x);
  let at = isOnBlank ? printAsciiOnBlank(cells, first, codes, start, fitting) : start;
  let write = first + (at - start) * WORDS;
  for (; at < end; at++) {
    const code = codes[at]!;
    const width = isPrintableAscii(code) ? 1 : kindOf(code);
    if (width > CharKind.wide || write + width * WORDS > cells.length) break;
    cells[write++] = code | (width << WIDTH_SHIFT);
    cells[write++] = fg;
    cells[write++] = bg;
    if (width === 1) continue;
    cells[write++] = 0;
    cells[write++] = fg;
    cells[write++] = bg;
  }
  if (at === start) return at;

  // A wide character that lost one half loses the other.
  if (first > 0 && cells[first - WORDS]! >>> WIDTH_SHIFT === 2) cells[first - WORDS] = EMPTY;
  if (write < cells.length && cells[write] === 0) cells[write] = EMPTY;
  buffer.x = write / WORDS;
  line.extent = Math.max(line.extent, buffer.x);
  core._inputHandler._parser.precedingJoinState = unicode.charProperties(codes[at - 1]!, 0);
  return at;
}

/** Most of any flood. Blank cells have the default colours already, which saves two stores in three. */
function printAsciiOnBlank(cells: Uint32Array, write: number, codes: Uint32Array, at: number, end: number): number {
  for (; at < end; at++, write += WORDS) {
    const code = codes[at]!;
    if (!isPrintableAscii(code)) break;
    cells[write] = code | EMPTY;
  }
  return at;
}

function isPrintableAscii(code: number): boolean {
  return code >= 0x20 && code < 0x7f;
}

/** Sees to it that a mark joins the cell before it, even after a change of colour, and that clusters stay small. */
function prepareToPrint(core: Core, code: number): "print" | "drop" {
  const parser = core._inputHandler._parser;
  const kind = kindOf(code);
  if (kind === CharKind.invisible) return "drop";
  if (kind <= CharKind.wide) parser.precedingJoinState = 0;
  if (kind !== CharKind.mark && !joins(unicode.charProperties(code, parser.precedingJoinState))) return "print";

  const buffer = core._bufferService.buffers.active;
  const line = buffer.lines.get(buffer.y);
  const x = buffer.x - (line._data[(buffer.x - 1) * WORDS] === 0 ? 2 : 1);
  const base = line._data[x * WORDS] ?? EMPTY;
  if (!(base & HAS_TEXT) || x + (base >>> WIDTH_SHIFT) !== buffer.x) return "drop";
  if (base & CLUSTER && line._combined[x]!.length >= CLUSTER_LIMIT) return "drop";
  parser.precedingJoinState = withWidth(parser.precedingJoinState, base >>> WIDTH_SHIFT);

  // A cluster that widens in the last column moves to the next row, which xterm garbles if there is none.
  const overflows = x + widthOf(unicode.charProperties(code, parser.precedingJoinState)) > line.length;
  return overflows && (buffer.lines.length === 1 || !core.coreService.decPrivateModes.wraparound) ? "drop" : "print";
}

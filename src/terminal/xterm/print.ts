import { CLUSTER, DECORATED, EMPTY, HAS_TEXT, WIDTH_SHIFT, WORDS } from "../cells.ts";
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
    const isOrdinary =
      !core._charsetService.charset && !core.coreService.modes.insertMode && !(handler._curAttrData.bg & DECORATED);
    for (let at = start; at < end; at++) {
      if (isOrdinary) at = printRun(core, codes, at, end);
      if (at < end && prepareToPrint(core, codes[at]!) === "print") printWithXterm(codes, at, at + 1);
    }
  };
}

/** Prints characters that stand alone, as far as they fit on the line. Returns where it stopped. */
function printRun(core: Core, codes: Uint32Array, start: number, end: number): number {
  const buffer = core._bufferService.buffers.active;
  const line = buffer.lines.get(buffer.y);
  const cells = line._data;
  const { fg, bg } = core._inputHandler._curAttrData;
  const first = buffer.x * WORDS;
  let write = first;
  let at = start;
  for (; at < end; at++) {
    const code = codes[at]!;
    const width = code < 0x7f ? 1 : kindOf(code);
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

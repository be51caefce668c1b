import { copyCells, createRow, type Row, textLength, WORDS } from "../grid/cells.ts";
import type { History } from "../scrollback/history.ts";
import { reflow } from "../scrollback/reflow.ts";
import { type Attributes, type Core, type Line, rowOfLine, type ScreenBuffer, setLine } from "./internals.ts";

/** xterm keeps no scrollback of its own, at 3 KB a line: a row that leaves the top of the screen goes to `history`. */
export function takeOverScrolling(core: Core, history: History): void {
  const { buffers } = core._bufferService;
  let blank: Uint32Array = new Uint32Array(0);

  const erase = (line: Line, { bg }: Attributes) => {
    if (blank.length !== line._data.length || blank[2] !== bg) blank = blankCells(line.length, bg);
    line._data.set(blank);
    line.extent = bg === 0 ? 0 : line.length;
    line._combined = {};
    line._extendedAttrs = {};
  };

  core._bufferService.scroll = (attributes, wrapped = false) => {
    const { lines, scrollTop, scrollBottom } = buffers.active;
    const line = lines.get(scrollTop);
    if (scrollTop === 0 && buffers.active === buffers.normal) history.push(rowOfLine(line), line.extent);
    if (scrollTop === 0 && scrollBottom === lines.length - 1) {
      lines.recycle();
    } else {
      for (let y = scrollTop; y < scrollBottom; y++) lines.set(y, lines.get(y + 1));
      lines.set(scrollBottom, line);
    }
    erase(line, attributes);
    line.isWrapped = wrapped;
    core._inputHandler.markRangeDirty(scrollTop, scrollBottom);
  };

  // xterm's own SU discards the rows, and agents use it to push finished output up from a region at the top.
  core.registerCsiHandler({ final: "S" }, ({ params: [count] }) => {
    const { scrollTop, scrollBottom } = buffers.active;
    for (let left = Math.min(count || 1, scrollBottom - scrollTop + 1); left > 0; left--)
      core._bufferService.scroll(core._inputHandler._eraseAttrData());
    return true;
  });

  // A row whose end is erased no longer runs on into the next. xterm would still join them.
  core.registerCsiHandler({ final: "K" }, ({ params: [what] }) => {
    const { x, y, lines } = buffers.active;
    if (what !== 1 && x < lines.get(y).length && y + 1 < lines.length) lines.get(y + 1).isWrapped = false;
    return false;
  });

  // Clearing the screen keeps what was on it, as in tmux. Clearing the scrollback is a request of its own.
  core.registerCsiHandler({ final: "J" }, ({ params: [what] }) => {
    if (what === 3) history.clear();
    if (what !== 2 || buffers.active !== buffers.normal) return false;
    const rows = rowsOf(buffers.normal);
    for (const row of rows.slice(0, rows.findLastIndex((each) => textLength(each) > 0) + 1)) history.push(row);
    return false;
  });
}

/** Runs xterm's `resize`, but lays out the normal screen here, where the history can take part. */
export function resizeBuffers(core: Core, history: History, cols: number, rows: number, resize: () => void): void {
  const { normal, alt } = core._bufferService.buffers;
  const cursor = { x: normal.x, y: normal.y };
  const savedWasCursor = normal.savedX === normal.x && normal.savedY === normal.y;
  const oldCols = normal.lines.get(0).length;
  const laidOut = reflow(rowsOf(normal), cursor, history, cols, rows);
  if (cols !== oldCols) history.setWidth(cols);

  for (let y = 0; y < normal.lines.length; y++) setLine(normal.lines.get(y), createRow(oldCols));
  resize();
  laidOut.forEach((row, y) => setLine(normal.lines.get(y), row));
  Object.assign(normal, cursor, savedWasCursor && { savedX: cursor.x, savedY: cursor.y });
  core._inputHandler._parser.precedingJoinState = 0;

  // xterm leaves the alternate screen at its widest, and at its tallest while not in use, where ED then throws.
  alt.lines.maxLength = rows;
  rowsOf(alt).forEach((row, y) => {
    const cut = { ...createRow(cols), wrapped: row.wrapped };
    copyCells(row, 0, cut, 0, cols);
    setLine(alt.lines.get(y), cut);
  });
}

function rowsOf({ lines }: ScreenBuffer): Row[] {
  return Array.from({ length: lines.length }, (_, y) => rowOfLine(lines.get(y)));
}

function blankCells(cols: number, bg: number): Uint32Array {
  const { cells } = createRow(cols);
  for (let at = 2; at < cells.length; at += WORDS) cells[at] = bg;
  return cells;
}

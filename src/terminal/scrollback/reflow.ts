import { createRow, type Row, textLength } from "../grid/cells.ts";
import type { History } from "./history.ts";
import { type Point, rewrap } from "./rewrap.ts";

/** How far back to follow a wrapped line, so that an endless one does not make resizing slow. */
const LOOKBACK_ROWS = 10_000;

/**
 * Lays a screen out at a new size, and moves `cursor` with its character. Rows that no longer fit go to the history;
 * a screen that was full takes rows back from it.
 */
export function reflow(screen: Row[], cursor: Point, history: History, cols: number, rows: number): Row[] {
  const used = screen.slice(0, Math.max(cursor.y, screen.findLastIndex(hasText)) + 1);
  const wasFull = used.length === screen.length;
  const earlier = used[0]!.wrapped ? takeLastLine(history) : [];
  cursor.y += earlier.length;
  const laidOut = [...rewrap([...earlier, ...used], cols, cursor)];

  while (wasFull && laidOut.length < rows) {
    const line = [...rewrap(takeLastLine(history), cols)];
    if (line.length === 0) break;
    laidOut.splice(0, 0, ...line.slice(-rows));
    for (const row of line.slice(0, -rows)) history.push(row);
    cursor.y += Math.min(line.length, rows);
  }

  const overflow = Math.max(0, laidOut.length - rows);
  for (const row of laidOut.splice(0, overflow)) history.push(row);
  cursor.y = Math.max(0, cursor.y - overflow);
  while (laidOut.length < rows) laidOut.push(createRow(cols));
  return laidOut;
}

function hasText(row: Row): boolean {
  return textLength(row) > 0;
}

function takeLastLine(history: History): Row[] {
  const taken: Row[] = [];
  for (let row = history.pop(); row; row = history.pop()) {
    taken.push(row);
    if (!row.wrapped || taken.length === LOOKBACK_ROWS) break;
  }
  return taken.reverse();
}

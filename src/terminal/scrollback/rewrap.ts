import { columnsOf, copyCells, createRow, type Row, textLength, widthAt } from "../grid/cells.ts";

export interface Point {
  x: number;
  y: number;
}

/** Breaks lines anew at `cols` columns, two or more. `cursor` is moved to stay on its character. */
export function* rewrap(rows: Iterable<Row>, cols: number, cursor?: Point): Generator<Row> {
  const origin = { ...cursor };
  let output: Row | undefined;
  let [x, y, inputY] = [0, -1, -1];

  for (const row of rows) {
    const cursorX = ++inputY === origin.y ? origin.x : undefined;
    const length = Math.max(textLength(row), cursorX ?? 0);
    let from = 0;
    do {
      const continues = from > 0 || row.wrapped;
      if (!output || !continues || (from < length && x + Math.max(widthAt(row, from), 1) > cols)) {
        if (output) yield output;
        output = { ...createRow(cols), wrapped: continues };
        [x, y] = [0, y + 1];
      }
      let count = Math.min(length - from, cols - x);
      if (count > 1 && from + count < length && widthAt(row, from + count - 1) === 2) count--;
      // Past the end of the text come erased cells, whose colour is kept as far as it fits.
      const copied = from + count === length ? cols - x : count;
      copyCells(row, from, output, x, Math.max(0, Math.min(copied, columnsOf(row) - from)));
      if (cursorX !== undefined && cursorX >= from) Object.assign(cursor!, { x: x + cursorX - from, y });
      x += count;
      from += count;
    } while (from < length);
  }
  if (output) yield output;
}

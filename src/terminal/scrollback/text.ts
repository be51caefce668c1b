import { createRow, type Row, rowText, textAt, textLength, widthAt } from "../grid/cells.ts";

/** A cell, by the number of its row in a pane's history and screen. */
export interface TextPoint {
  line: number;
  x: number;
}

/** Both ends are included. */
export interface Span {
  start: TextPoint;
  end: TextPoint;
}

type RowSource = (line: number) => Row | undefined;

export function trimmedText(row: Row): string {
  return trimSpaces(rowText(row));
}

/** Plain text, with wrapped rows joined and no spaces at the ends of lines. `from` and `to` cut the first and last row. */
export function joinRows(rows: Iterable<Row>, from = 0, to?: { row: number; x: number }): string {
  const lines: string[][] = [];
  let index = 0;
  for (const row of rows) {
    if (index === 0 || !row.wrapped) lines.push([]);
    const start = index > 0 ? 0 : from - Number(widthAt(row, from) === 0);
    lines.at(-1)!.push(rowText(row, start, index++ === to?.row ? to.x + 1 : Infinity));
  }
  return lines.map((parts) => trimSpaces(parts.join(""))).join("\n");
}

export function textBetween(rowAt: RowSource, a: TextPoint, b: TextPoint): string {
  const [start, end] = compare(a, b) <= 0 ? [a, b] : [b, a];
  const blank = createRow(0);
  const rows = Array.from({ length: end.line - start.line + 1 }, (_, index) => rowAt(start.line + index) ?? blank);
  return joinRows(rows, start.x, { row: rows.length - 1, x: end.x });
}

/** The nearest match that starts strictly before or after `from`. A query with no capital matches either case. */
export function findText(rowAt: RowSource, query: string, from: TextPoint, direction: "up" | "down"): Span | undefined {
  if (query === "") return undefined;
  const literal = query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const pattern = new RegExp(literal, query === query.toLowerCase() ? "giu" : "gu");
  const step = direction === "up" ? -1 : 1;
  for (let line = from.line; rowAt(line); line += step) {
    const spans = matchesStartingIn(rowAt, line, pattern, query.length);
    const found = (step < 0 ? spans.reverse() : spans).find(({ start }) => compare(start, from) * step > 0);
    if (found) return found;
  }
  return undefined;
}

function matchesStartingIn(rowAt: RowSource, line: number, pattern: RegExp, reach: number): Span[] {
  const rows = [rowAt(line)!];
  let text = rowText(rows[0]!);
  const ownLength = text.length;
  while (text.length < ownLength + reach - 1) {
    const next = rowAt(line + rows.length);
    if (!next?.wrapped) break;
    rows.push(next);
    text += rowText(next);
  }

  const matches = [...text.matchAll(pattern)].filter(({ index }) => index < ownLength);
  if (matches.length === 0) return [];
  const cells = rows.flatMap((row, offset) => cellOfEachUnit(row, line + offset));
  return matches.map(({ index, 0: match }) => ({
    start: cells[index]!.start,
    end: cells[index + match.length - 1]!.end,
  }));
}

/** For each UTF-16 unit of a row's text, the cells that show it. */
function cellOfEachUnit(row: Row, line: number): Span[] {
  return Array.from({ length: textLength(row) }).flatMap((_, x) => {
    const span = { start: { line, x }, end: { line, x: x + Math.max(widthAt(row, x), 1) - 1 } };
    return Array.from({ length: textAt(row, x).length }, () => span);
  });
}

function compare(a: TextPoint, b: TextPoint): number {
  return a.line - b.line || a.x - b.x;
}

function trimSpaces(text: string): string {
  let end = text.length;
  while (text[end - 1] === " ") end--;
  return text.slice(0, end);
}

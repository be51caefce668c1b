// Draws the rows that are on screen.

import { plural } from "../../../base/text.ts";
import { drawEnds, drawSpans, type Span, widthOf } from "../../../room/view/widgets/spans.ts";
import { THEME } from "../../../room/view/widgets/theme.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Style } from "../../../terminal/grid/style.ts";
import { textWidth } from "../../../terminal/width.ts";
import type { ChangedFile } from "./changed-files.ts";
import type { DiffColors } from "./colors.ts";
import { changedWords, matchesIn, type Range, visibleText } from "./line-text.ts";
import type { Page } from "./page.ts";
import { gutterOf, type Row, textOf } from "./rows.ts";

export const ADDED: Style = { fg: 2 };
export const DELETED: Style = { fg: 1 };

export function drawRows(frame: Frame, page: Page, top: number, colors: DiffColors): void {
  const gutter = gutterOf(page.files);
  const sizeWidth = page.files.reduce((most, file) => Math.max(most, widthOf(sizeOf(file))), 0);
  const width = frame.cols - gutter;
  page.rows.slice(page.top, page.top + page.height).forEach((row, offset) => {
    const y = top + offset;
    const isChosen = page.top + offset === page.cursor;
    if (row.kind === "line") drawLine(frame, { x: gutter, y, isChosen }, row, colors, page.query);
    else if (row.kind === "title") drawTitle(frame, y, row.file, row.isFolded);
    else if (row.kind === "gap") frame.text(gutter - 4, y, `…   ${plural(row.lines, "line")}`, THEME.faint);
    else if (row.kind === "comment") {
      frame.text(gutter - 2, y, "┃", THEME.notice);
      drawSpans(frame, gutter, y, [[row.text, row.isQuote ? THEME.faint : THEME.strong]], width);
    } else if (row.kind === "entry") {
      const size = sizeOf(row.file);
      const notes: Span[] = [
        [` ${[...row.file.facts, row.file.noise ?? []].flat().join(", ")}`, THEME.faint],
        [row.comments > 0 ? ` ${plural(row.comments, "comment")}` : "", THEME.notice],
      ];
      const path: Span = [`${visibleText(row.file.path)} `, isChosen ? THEME.focus : THEME.plain];
      drawSpans(frame, 2, y, [...size, [" ".repeat(sizeWidth - widthOf(size) + 2)], path, ...notes], frame.cols - 2);
    }
    if (isChosen) frame.text(0, y, "›", THEME.focus);
  });
}

export function sizeOf({ added, deleted }: { added: number; deleted: number }): Span[] {
  return [
    [added > 0 ? `+${added}` : "", ADDED],
    [added > 0 && deleted > 0 ? " " : ""],
    [deleted > 0 ? `-${deleted}` : "", DELETED],
  ];
}

export function drawTitle(frame: Frame, y: number, file: ChangedFile, isFolded: boolean): void {
  const facts = [...file.facts, ...(isFolded ? [`${file.noise ?? ""} folded`.trim()] : [])].join(", ");
  const mark = file.hunks.length === 0 ? "•" : isFolded ? "▸" : "▾";
  const left: Span[] = [
    [` ${mark} `, THEME.accent],
    [`${visibleText(file.path)} `, THEME.strong],
    [facts && ` ${facts} `, THEME.faint],
  ];
  const size = sizeOf(file);
  frame.fill({ x: 1, y, width: frame.cols - 1, height: 1 }, "─", THEME.faint);
  drawEnds(frame, 1, y, left, widthOf(size) > 0 ? [[" "], ...size, [" "]] : [], frame.cols - 1);
}

function drawLine(
  frame: Frame,
  { x, y, isChosen }: { x: number; y: number; isChosen: boolean },
  { file, line, text, piece: [start, end] }: Extract<Row, { kind: "line" }>,
  colors: DiffColors,
  query: string,
): void {
  const { sign, partner } = line;
  const look = sign === " " ? undefined : colors[sign];
  const number = start === 0 ? String(line.number) : "↪";
  frame.text(1, y, number.padStart(x - 4), isChosen ? THEME.focus : THEME.faint);
  if (look?.line.bg) frame.fill({ x: x - 2, y, width: frame.cols, height: 1 }, " ", look.line);
  frame.text(x - 2, y, sign, look?.sign);
  frame.text(x, y, text.slice(start, end), look?.line);

  const mark = (ranges: Range[], style: Style) => {
    for (const [from, to] of ranges) {
      if (to <= start || from >= end) continue;
      const columnOf = (at: number) => textWidth(text.slice(start, Math.max(start, Math.min(at, end))));
      frame.restyle({ x: x + columnOf(from), y, width: columnOf(to) - columnOf(from), height: 1 }, style);
    }
  };
  if (partner && sign !== " ") {
    const other = textOf(partner, file);
    mark(sign === "+" ? changedWords(other, text, sign) : changedWords(text, other, sign), colors[sign].word);
  }
  // Only near this row, since a line can be megabytes long.
  const from = Math.max(0, start - query.length);
  const found = matchesIn(text.slice(from, end + query.length), query);
  mark(
    found.map(([at, to]) => [from + at, from + to]),
    { ...THEME.match, inverse: false },
  );
}

import type { Rect } from "../../../layout/tile.ts";
import type { Frame } from "../../../terminal/frame.ts";
import { drawSpans, type Span, widthOf } from "./spans.ts";
import { THEME } from "./theme.ts";

export interface BoxContent {
  title: string;
  lines: Span[][];
  /** The line at whose end the user types. */
  promptLine?: number;
  minWidth?: number;
}

/** Draws a framed box in the middle of the screen. If the lines do not all fit, the prompt is among those that do. */
export function drawBox(frame: Frame, { title, lines, promptLine, minWidth = 0 }: BoxContent): void {
  const inner = Math.max(0, Math.min(frame.cols - 4, Math.max(minWidth, ...lines.map(widthOf))));
  const space = Math.max(1, frame.rows - 3);
  const skipped = Math.max(0, (promptLine ?? 0) + 1 - space);
  const shown = lines.slice(skipped, skipped + space);
  const x = Math.max(0, Math.floor((frame.cols - inner - 4) / 2));
  const y = Math.max(0, Math.floor((frame.rows - shown.length - 3) / 2));

  drawOutline(frame, { x, y, width: inner + 4, height: shown.length + 2 }, title);
  shown.forEach((line, index) => {
    const used = drawSpans(frame, x + 2, y + 1 + index, line, inner);
    const cursor = { x: x + 2 + used, y: y + 1 + index };
    if (index + skipped === promptLine && cursor.x < frame.cols && cursor.y < frame.rows) frame.cursor = cursor;
  });
}

/** Draws an empty box that fills `rect`. */
export function drawOutline(frame: Frame, { x, y, width, height }: Rect, title: string): void {
  const [rule, blank] = ["─".repeat(width - 2), " ".repeat(width - 2)];
  frame.text(x, y, `╭${rule}╮`, THEME.accent);
  drawSpans(frame, x + 2, y, [[` ${title} `, THEME.focus]], width - 4);
  for (let row = 1; row < height - 1; row++) frame.text(x, y + row, `│${blank}│`, THEME.accent);
  frame.text(x, y + height - 1, `╰${rule}╯`, THEME.accent);
}

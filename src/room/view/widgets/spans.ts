import type { Frame } from "../../../terminal/frame.ts";
import type { Style } from "../../../terminal/grid/style.ts";
import { textWidth, truncate } from "../../../terminal/width.ts";

/** A run of text in one style. */
export type Span = [text: string, style?: Style];

export function widthOf(spans: Span[]): number {
  return spans.reduce((width, [text]) => width + textWidth(text), 0);
}

/** Draws as much as fits in `width`, and returns the columns used. */
export function drawSpans(frame: Frame, x: number, y: number, spans: Span[], width: number): number {
  let used = 0;
  for (const [text, style] of spans) {
    if (used < width) used += frame.text(x + used, y, truncate(text, width - used), style, width - used);
  }
  return used;
}

/** Draws `left` and `right` at the two ends of a line. `left` gives way. */
export function drawEnds(frame: Frame, x: number, y: number, left: Span[], right: Span[], width: number): void {
  const rightWidth = Math.min(widthOf(right), width);
  drawSpans(frame, x, y, left, width - rightWidth - (rightWidth > 0 ? 1 : 0));
  drawSpans(frame, x + width - rightWidth, y, right, rightWidth);
}

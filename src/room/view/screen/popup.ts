// The frame round a popup's program.
import type { Rect } from "../../../layout/tile.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Popup } from "../popups.ts";
import type { View } from "../view.ts";
import { drawOutline } from "../widgets/box.ts";
import { drawSpans, type Span } from "../widgets/spans.ts";
import { lookOf, THEME } from "../widgets/theme.ts";

export function drawPopupFrame(frame: Frame, view: View, popup: Popup): void {
  const { x, y, width, height } = popup.rect;
  const outline: Rect = { x: x - 1, y: y - 1, width: width + 2, height: height + 2 };
  drawOutline(frame, outline, popup.address);
  const position = view.scrolls.get(popup)?.position;
  const ending = popup.exitCode ? `exited with ${popup.exitCode}; ` : "";
  const footer: Span[] = [
    [position ? ` ${position} ` : "", THEME.mode],
    [popup.isDead ? ` ${ending}Enter closes this ` : "", popup.exitCode ? lookOf(popup).style : THEME.focus],
  ];
  drawSpans(frame, x + 1, y + height, footer, width - 2);
}

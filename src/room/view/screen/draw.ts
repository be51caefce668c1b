// What a client's screen shows.
import { contains, type Rect, type Tile } from "../../../layout/tile.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Pane } from "../../model/pane.ts";
import { rowsAboveBar, type Tab } from "../../model/tab.ts";
import type { Hotspot, View } from "../view.ts";
import { drawBox } from "../widgets/box.ts";
import { drawSpans, type Span, widthOf } from "../widgets/spans.ts";
import { lookOf, THEME } from "../widgets/theme.ts";
import { drawBar } from "./bar.ts";
import { drawPopupFrame } from "./popup.ts";
import { drawSidebar } from "./sidebar.ts";

/** Indexed by the arms that meet: up 8, down 4, left 2, right 1. */
const JUNCTIONS = " ───│┌┐┬│└┘┴│├┤┼";

export function drawRoom(frame: Frame, view: View): Hotspot[] {
  const { tab, overlay, popup, alone } = view;
  const height = rowsAboveBar(frame.rows);
  const hotspots: Hotspot[] = [];
  frame.clear();
  if (alone) {
    drawPane(frame, view, alone);
    return [];
  }
  if (tab) {
    if (tab.area.x > 0) hotspots.push(...drawSidebar(frame, view, { x: 0, y: 0, width: tab.area.x - 1, height }));
    drawBorders(frame, tab, height);
    for (const tile of tab.tiles) {
      drawTitle(frame, view, tab, tile);
      if (!tile.unfolded) drawPane(frame, view, tile.cell);
    }
  }
  if (popup) {
    drawPopupFrame(frame, view, popup);
    drawPane(frame, view, popup);
  }
  if (height < frame.rows) hotspots.push(...drawBar(frame, view, height));
  if (overlay) drawBox(frame, overlay.content({ width: frame.cols - 4, height: height - 2 }));
  return hotspots;
}

function drawPane(frame: Frame, view: View, pane: Pane): void {
  const area = view.rectOf(pane);
  if (area.width < 1 || area.height < 1) return;
  const scroll = view.scrolls.get(pane);
  pane.emulator.draw(frame, area, scroll?.top);
  for (const { rect, kind } of scroll?.highlights() ?? []) {
    frame.restyle({ ...rect, x: area.x + rect.x, y: area.y + rect.y }, THEME[kind]);
  }
}

/** An overlay has placed the cursor already. */
export function drawCursor(frame: Frame, view: View): void {
  const pane = view.active;
  if (view.overlay || !pane) return;
  const scroll = view.scrolls.get(pane);
  const { x, y, visible, shape } = scroll?.cursorOnScreen() ?? pane.emulator.cursor;
  const area = view.rectOf(pane);
  const cursor = { x: area.x + x, y: area.y + y, shape };
  frame.cursor = visible && contains(area, cursor) ? cursor : undefined;
}

function drawBorders(frame: Frame, tab: Tab, height: number): void {
  const tiles = tab.tiles.map(({ rect }) => rect).filter((rect) => rect.width > 0 && rect.height > 0);
  const rules = tiles.map((rect) => ({ ...rect, height: 1 }));
  const uprights = tiles
    .filter((rect) => tab.hasRightBorder(rect))
    .map((rect) => ({ ...rect, x: rect.x + rect.width - 1, width: 1 }));
  if (tab.area.x > 0) uprights.push({ x: tab.area.x - 1, y: 0, width: 1, height });
  for (const rect of rules) frame.fill(rect, "─", THEME.faint);
  for (const rect of uprights) frame.fill(rect, "│", THEME.faint);

  const has = (lines: Rect[], x: number, y: number) => Number(lines.some((rect) => contains(rect, { x, y })));
  const meetings = [
    ...rules.map(({ x, y }) => ({ x: x - 1, y })),
    ...uprights.flatMap(({ x, y, height }) => [
      { x, y },
      { x, y: y + height },
    ]),
  ];
  for (const { x, y } of meetings) {
    if (x < 0 || y >= tab.area.height) continue;
    const arms =
      8 * has(uprights, x, y - 1) + 4 * has(uprights, x, y) + 2 * has(rules, x - 1, y) + has(rules, x + 1, y);
    frame.text(x, y, JUNCTIONS.charAt(arms), THEME.faint);
  }
}

function drawTitle(frame: Frame, view: View, tab: Tab, { cell: pane, rect }: Tile<Pane>): void {
  const width = rect.width - (tab.hasRightBorder(rect) ? 1 : 0);
  if (rect.height < 1 || width < 1) return;
  const isFocused = pane === tab.focused;
  if (isFocused) frame.fill({ ...rect, width, height: 1 }, "━", THEME.accent);

  const { status, reason, emulator } = pane;
  const { mark, style } = lookOf(pane);
  const scroll = view.scrolls.get(pane);
  const badges = [tab.zoomed && "zoom", scroll?.position].filter(Boolean).join(" · ");
  const badge: Span[] = badges ? [[` ${badges} `, THEME.mode]] : [];
  const detail = reason ?? emulator.title;
  const title: Span[] = [
    [` @${pane.handle}`, isFocused ? THEME.focus : THEME.strong],
    [`#${pane.channel} `, isFocused ? THEME.accent : THEME.faint],
    [status === "running" ? "" : `${mark} ${status} `, style],
    [detail ? `· ${detail} ` : "", reason ? style : THEME.faint],
  ];
  const badgeWidth = Math.min(widthOf(badge), Math.max(0, width - 2));
  drawSpans(frame, rect.x + 1, rect.y, title, width - 2 - badgeWidth);
  drawSpans(frame, rect.x + width - 1 - badgeWidth, rect.y, badge, badgeWidth);
}

import { randomUUID } from "node:crypto";
import { cellsOf, type Layout } from "../../layout/layout.ts";
import { moveBorder, neighbours, type Side } from "../../layout/rearrange.ts";
import { type Rect, tile, type Tile } from "../../layout/tile.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../limits.ts";
import type { Size } from "../protocol.ts";
import type { Pane } from "./pane.ts";

const SIDEBAR_WIDTH = 28;
/** Below this width the sidebar would cost a pane its eighty columns, so it folds away. */
const SIDEBAR_FITS_AT = 110;

export type SidebarChoice = "shown" | "hidden" | "if-it-fits";

/** One screenful of panes. Every client that looks at a tab sees it at the same size, with the same focus. */
export class Tab {
  readonly id = randomUUID();
  channel: string;
  readonly key: string | undefined;
  layout: Layout<Pane>;
  size: Size;
  zoomed = false;
  /** The client that launched it is about to attach. */
  isAwaited = false;
  /** Where the panes go: the screen less the sidebar and the bar. */
  area: Rect = { x: 0, y: 0, width: 0, height: 0 };
  /** Each pane on show, with its title line and its border. */
  tiles: Tile<Pane>[] = [];

  constructor(channel: string, key: string | undefined, layout: Layout<Pane>, size: Size) {
    this.channel = channel;
    this.key = key;
    this.layout = layout;
    this.size = size;
  }

  get panes(): Pane[] {
    return cellsOf(this.layout);
  }

  get focused(): Pane {
    return latestOf(this.panes);
  }

  focus(pane: Pane): void {
    const current = this.focused;
    if (pane === current) return;
    pane.focusRank = current.focusRank + 1;
    this.zoomed = false;
  }

  rearrange(layout: Layout<Pane>, focused?: Pane): void {
    this.layout = layout;
    this.zoomed = false;
    if (focused) this.focus(focused);
  }

  /** The pane on that side of the focused one; of several, the one that was used last. */
  neighbour(side: Side): Pane | undefined {
    const touching = neighbours(this.#tileAll(), this.focused, side);
    return touching.length > 0 ? latestOf(touching) : undefined;
  }

  moveBorder(pane: Pane, side: Side, distance: number): "moved" | "no-border" {
    const moved = moveBorder(this.layout, this.#tileAll(), pane, side, distance);
    if (moved) this.rearrange(moved);
    return moved ? "moved" : "no-border";
  }

  /** Gives every pane its place, as `fit` alters it. */
  arrange(sidebar: SidebarChoice, fit: (pane: Pane, rect: Rect, isTiled: boolean) => Rect): void {
    const [columns, rows] = [Math.min(this.size.columns, MAX_COLUMNS), Math.min(this.size.rows, MAX_ROWS)];
    const needed = { shown: SIDEBAR_WIDTH + 10, hidden: Infinity, "if-it-fits": SIDEBAR_FITS_AT }[sidebar];
    const x = columns >= needed ? SIDEBAR_WIDTH : 0;
    this.area = { x, y: 0, width: columns - x, height: rowsAboveBar(rows) };
    this.tiles = this.zoomed ? [{ cell: this.focused, rect: this.area }] : this.#tileAll();
    for (const { cell, rect, unfolded } of this.tiles) cell.place(fit(cell, this.#inside(unfolded ?? rect), true));
    const behindZoom = this.zoomed ? this.panes.filter((pane) => pane !== this.focused) : [];
    for (const pane of behindZoom) pane.place(fit(pane, pane.rect, false));
  }

  hasRightBorder({ x, width }: Rect): boolean {
    return width > 0 && x + width < this.area.x + this.area.width;
  }

  #tileAll(): Tile<Pane>[] {
    return tile(this.layout, this.area, (pane) => pane.focusRank);
  }

  #inside(rect: Rect): Rect {
    const width = rect.width - (this.hasRightBorder(rect) ? 1 : 0);
    return { x: rect.x, y: rect.y + 1, width, height: Math.max(0, rect.height - 1) };
  }
}

/** The bar takes the last line, unless a pane would be left with none. */
export function rowsAboveBar(rows: number): number {
  return rows > 2 ? rows - 1 : rows;
}

function latestOf(panes: Pane[]): Pane {
  return panes.reduce((latest, pane) => (pane.focusRank > latest.focusRank ? pane : latest));
}

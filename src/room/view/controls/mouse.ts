// Clicks focus, borders drag, the wheel scrolls and a drag selects, unless the program under them wants the mouse.
import { contains } from "../../../layout/tile.ts";
import type { TextPoint } from "../../../terminal/emulator.ts";
import type { MouseEvent } from "../../../terminal/input/events.ts";
import type { Pane } from "../../model/pane.ts";
import type { Tab } from "../../model/tab.ts";
import type { View } from "../view.ts";

const WHEEL_LINES = 3;
const DOUBLE_CLICK_MS = 400;
/** How often a selection that is held at a pane's edge scrolls by a line. */
const EDGE_SCROLL_MS = 40;

/** What the button that is down is doing. It goes on doing that wherever the pointer strays. */
type Drag = { pane: Pane } & (
  | { kind: "program" }
  | { kind: "select"; anchor: TextPoint }
  | { kind: "border"; side: "right" | "up" }
);

export class Mouse {
  readonly #view: View;
  #drag: Drag | undefined;
  #lastClick = { x: -1, y: -1, at: -Infinity, count: 0 };
  #edgeScroll: NodeJS.Timeout | undefined;

  constructor(view: View) {
    this.#view = view;
  }

  handle(event: MouseEvent): void {
    const view = this.#view;
    if (view.overlay) return;
    if (this.#drag?.pane.closed) this.#drag = undefined;
    // What lies under a popup takes no clicks.
    const tab = view.popup ? undefined : view.tab;
    const shown = tab?.tiles.flatMap(({ cell, unfolded }) => (unfolded ? [] : cell)) ?? [view.active ?? []].flat();
    const under = shown.find((pane) => contains(view.rectOf(pane), event));
    if (event.action === "press") this.#press(tab, event, under);
    else if (event.action === "wheel") this.#wheel(event, under);
    else if (event.action === "move") {
      if (under && !this.#view.scrolls.has(under)) this.#pass(under, event);
    } else if (this.#drag) this.#continueDrag(tab, this.#drag, event);
    if (event.action === "release") this.#drag = undefined;
  }

  dispose(): void {
    clearTimeout(this.#edgeScroll);
  }

  #press(tab: Tab | undefined, event: MouseEvent, under: Pane | undefined): void {
    const view = this.#view;
    const tile = tab?.tiles.find(({ rect }) => contains(rect, event));
    const isUpright = tile && tab?.hasRightBorder(tile.rect) && event.x === tile.rect.x + tile.rect.width - 1;
    const target = tile?.cell ?? view.hotspots.find(({ rect }) => contains(rect, event))?.target;
    if (target && !isUpright && target !== view.active) view.goTo(target);

    if (!under) this.#drag = tile && { kind: "border", pane: tile.cell, side: isUpright ? "right" : "up" };
    else if (this.#wantsMouse(under, event)) {
      this.#drag = { kind: "program", pane: under };
      this.#pass(under, event);
    } else if (event.button === "left") this.#startSelecting(under, event);
  }

  #startSelecting(pane: Pane, event: MouseEvent): void {
    const { x, y } = event;
    const last = this.#lastClick;
    const count = last.x === x && last.y === y && performance.now() - last.at < DOUBLE_CLICK_MS ? last.count + 1 : 1;
    this.#lastClick = { x, y, at: performance.now(), count };
    const scroll = this.#view.scrollOf(pane);
    const rect = this.#view.rectOf(pane);
    scroll.moveTo({ line: scroll.top + y - rect.y, x: x - rect.x });
    scroll.selection = count > 1 ? { anchor: scroll.cursor, unit: count === 2 ? "word" : "line" } : undefined;
    this.#drag = { kind: "select", pane, anchor: scroll.cursor };
    this.#view.invalidate();
  }

  #continueDrag(tab: Tab | undefined, drag: Drag, event: MouseEvent): void {
    const { pane } = drag;
    if (drag.kind === "program") return this.#pass(pane, event);
    if (drag.kind === "select") return this.#select(pane, drag.anchor, event);
    const distance = drag.side === "right" ? event.x - (pane.rect.x + pane.rect.width) : event.y - (pane.rect.y - 1);
    if (event.action === "drag" && tab?.moveBorder(pane, drag.side, distance) === "moved") this.#view.room.arrange();
  }

  #select(pane: Pane, anchor: TextPoint, event: MouseEvent): void {
    const view = this.#view;
    const scroll = view.scrolls.get(pane);
    clearTimeout(this.#edgeScroll);
    if (!scroll) return;
    view.invalidate();
    if (event.action === "release") {
      view.copy(scroll.selectedText());
      scroll.selection = undefined;
      if (scroll.isAtBottom && !scroll.takesKeys) view.scrolls.delete(pane);
      return;
    }
    const rect = view.rectOf(pane);
    const row = Math.max(-1, Math.min(event.y - rect.y, rect.height));
    scroll.selection ??= { anchor, unit: "character" };
    scroll.moveTo({ line: scroll.top + row, x: event.x - rect.x });
    if (row < 0 || row === rect.height)
      this.#edgeScroll = setTimeout(() => this.#select(pane, anchor, event), EDGE_SCROLL_MS);
  }

  #wheel(event: MouseEvent, pane: Pane | undefined): void {
    const view = this.#view;
    const lines = event.button === "up" ? -WHEEL_LINES : event.button === "down" ? WHEEL_LINES : 0;
    if (pane && !view.scrolls.has(pane) && (pane.emulator.modes.alternateScreen || this.#wantsMouse(pane, event))) {
      return this.#pass(pane, event);
    }
    if (event.x < (view.tab?.area.x ?? 0))
      Object.assign(view.sidebar, { top: view.sidebar.top + lines, isScrolled: true });
    if (pane) {
      const scroll = view.scrollOf(pane);
      scroll.scrollBy(lines);
      if (scroll.isAtBottom && !scroll.takesKeys && !scroll.selection) view.scrolls.delete(pane);
    }
    view.invalidate();
  }

  /** Shift or Alt takes the mouse back from the program, to select. */
  #wantsMouse(pane: Pane, { shift, alt }: MouseEvent): boolean {
    return pane.emulator.modes.mouse !== "none" && !shift && !alt && !this.#view.scrolls.has(pane);
  }

  #pass(pane: Pane, event: MouseEvent): void {
    const { x, y, width, height } = this.#view.rectOf(pane);
    const within = (value: number, length: number) => Math.max(0, Math.min(value, length - 1));
    this.#view.pass(pane, { ...event, x: within(event.x - x, width), y: within(event.y - y, height) });
  }
}

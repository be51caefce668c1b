import type { Size } from "../protocol.ts";
import type { Pane } from "./pane.ts";
import type { Tab } from "./tab.ts";

/** What the room knows of an attached client. */
export class Viewer {
  size: Size;
  tab: Tab | undefined;
  /** The one pane that it shows in place of any tab, with no frame. */
  alone: Pane | undefined;
  /** What it shows over its tab. That is no pane of the room's. */
  popup: Pane | undefined;
  /** What the client has told of its environment. */
  env: Record<string, string> = {};
  /** Counts the keys and pastes of its user. */
  strokes = 0;

  constructor(size: Size) {
    this.size = size;
  }

  get focused() {
    return this.alone ?? this.tab?.focused;
  }

  looksAt(tab: Tab): boolean {
    return this.alone ? tab.panes.includes(this.alone) : this.tab === tab;
  }
}

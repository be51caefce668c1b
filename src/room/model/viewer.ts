import type { Size } from "../protocol.ts";
import type { Tab } from "./tab.ts";

/** What the room knows of an attached client. */
export class Viewer {
  size: Size;
  tab: Tab | undefined;
  /** What the client has told of its environment. */
  env: Record<string, string> = {};
  /** Counts the keys and pastes of its user. */
  strokes = 0;

  constructor(size: Size) {
    this.size = size;
  }

  get focused() {
    return this.tab?.focused;
  }
}

import { EventEmitter } from "node:events";
import { messageOf } from "../../base/errors.ts";
import type { Direction } from "../../layout/layout.ts";
import type { Rect } from "../../layout/tile.ts";
import { withoutPasteEnd } from "../../terminal/input/encoder.ts";
import type { InputEvent, KeyEvent, PasteEvent } from "../../terminal/input/events.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../limits.ts";
import { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import { rowsAboveBar } from "../model/tab.ts";
import { Viewer } from "../model/viewer.ts";
import type { Destination, Size } from "../protocol.ts";
import type { Backlog } from "../trees/backlog.ts";
import type { Elsewhere } from "../trees/elsewhere.ts";
import type { ChannelFacts } from "../trees/facts.ts";
import type { Place } from "../trees/git-worker.ts";
import type { Question } from "../trees/questions.ts";
import type { Reclaimer } from "../trees/reclaim-on-close.ts";
import { KeyBindings } from "./key-bindings.ts";
import { Popup, type Popups } from "./popups.ts";
import { Scroll } from "./scroll.ts";
import type { BoxContent } from "./widgets/box.ts";
import { pasteIntoLine } from "./widgets/line-editing.ts";

/** A narrower popup needs every column, and a thin margin would only show stray letters of the panes beneath. */
const LEAST_WIDTH_FOR_MARGIN = 120;

const FLASH_MS = 5000;
/** More than a dialog's line holds. */
const PASTE_KEPT_BYTES = 1024;

export interface Overlay {
  content(space: { width: number; height: number }): BoxContent;
  press(key: KeyEvent): void;
  /** Without this a paste is discarded. It never reaches the pane beneath. */
  paste?(text: string): void;
  /** Whether what it asks about has changed. */
  isOutdated?(): boolean;
}

/** A click in `rect` goes to `target`. */
export interface Hotspot {
  rect: Rect;
  target: Pane | Place | undefined;
}

/** What a view shows, and what its keys and mouse act on. */
export interface ViewSources {
  room: Pick<Room, "paths" | "tabs" | "panes" | "sidebar" | "show" | "close" | "restart" | "arrange">;
  facts: ChannelFacts;
  elsewhere: Elsewhere;
  backlog: Pick<Backlog, "rows">;
  reclaimer: Reclaimer;
  popups: Popups;
  openShell: (pane: Pane, where: Direction | "tab") => Pane;
}

interface ViewEvents {
  stale: [];
  /** The terminal may no longer show what was sent to it. */
  repaint: [];
  /** Something is about to be sent to this pane's program. */
  input: [Pane];
  copied: [text: string];
  "overlay-closed": [];
  /** The user asks to leave, perhaps for another room. */
  detach: [next?: Destination];
}

/** What one client looks at. Its keys and mouse change it, and its screen listens. */
export class View extends Viewer {
  readonly events = new EventEmitter<ViewEvents>();
  readonly room: ViewSources["room"];
  readonly facts: ChannelFacts;
  readonly elsewhere: Elsewhere;
  readonly backlog: Pick<Backlog, "rows">;
  readonly reclaimer: Reclaimer;
  readonly popups: Popups;
  declare popup: Popup | undefined;
  readonly openShell: ViewSources["openShell"];
  readonly settings: Room["settings"];
  readonly keys: KeyBindings;
  isAfterPrefix = false;
  /** What a click does, outside the panes. */
  hotspots: Hotspot[] = [];
  /** The panes that this client has scrolled back, or is selecting in. */
  readonly scrolls = new Map<Pane, Scroll>();
  overlay: Overlay | undefined;
  /** A passing line in the bar. */
  flash: string | undefined;
  /** The sidebar's first line. It keeps the focused pane in view, except while the user has scrolled it. */
  readonly sidebar = { top: 0, isScrolled: false };
  lastCopied = "";
  #flashTimer: NodeJS.Timeout | undefined;
  /** Takes the parts of the paste that is arriving, wherever the focus goes meanwhile. */
  #pasteTarget: ((event: PasteEvent) => void) | undefined;

  constructor(
    { room, facts, elsewhere, backlog, reclaimer, popups, openShell }: ViewSources,
    settings: Room["settings"],
    size: Size,
  ) {
    super(size);
    this.room = room;
    this.facts = facts;
    this.elsewhere = elsewhere;
    this.backlog = backlog;
    this.reclaimer = reclaimer;
    this.popups = popups;
    this.openShell = openShell;
    this.settings = settings;
    this.keys = new KeyBindings(settings);
  }

  get question(): Question | undefined {
    return this.reclaimer.questions.firstFor(this);
  }

  /** The pane or popup that has the keyboard. */
  get active(): Pane | undefined {
    return this.popup ?? this.focused;
  }

  /** Where this client draws it. */
  rectOf(pane: Pane): Rect {
    return this.alone ? { ...pane.rect, x: 0, y: 0 } : pane.rect;
  }

  goTo(target: Pane | Place): void {
    if (!(target instanceof Pane)) {
      const { host, room: root, address, path } = target;
      if (host !== null) this.popups.visit(target, this);
      else this.events.emit("detach", { root, address: address ?? undefined, folder: path ?? undefined });
    } else if (target.closed) return;
    else if (target instanceof Popup) this.popups.show(target, this);
    else {
      this.popups.setAsideFor(this);
      this.room.show(target, this);
    }
  }

  close(pane: Pane): void {
    if (pane instanceof Popup) this.popups.close(pane);
    else void this.room.close(pane, { by: this });
  }

  /** A popup leaves the sidebar and the bar in sight. */
  fitPopup(): void {
    const left = this.tab?.area.x ?? 0;
    const [width, height] = [
      Math.min(this.size.columns, MAX_COLUMNS) - left,
      rowsAboveBar(Math.min(this.size.rows, MAX_ROWS)),
    ];
    const [x, y] = width < LEAST_WIDTH_FOR_MARGIN ? [1, 1] : [1 + Math.floor(width / 40), 1 + Math.floor(height / 20)];
    this.popup?.place({ x: left + x, y, width: Math.max(0, width - 2 * x), height: Math.max(0, height - 2 * y) });
  }

  invalidate(): void {
    this.events.emit("stale");
  }

  closeOverlay(): void {
    this.overlay = undefined;
    this.events.emit("overlay-closed");
  }

  scrollOf(pane: Pane): Scroll {
    const scroll = this.scrolls.get(pane) ?? new Scroll(pane);
    this.scrolls.set(pane, scroll);
    return scroll;
  }

  /** Sends something to a pane's program, and has its answer drawn without delay. */
  pass(pane: Pane, event: InputEvent): void {
    this.events.emit("input", pane);
    if (pane.isDead) {
      if (pane instanceof Popup) {
        if (event.type === "key" && ["enter", "escape", "ctrl+c", "q"].includes(event.name)) this.close(pane);
      } else if (event.type === "key" && event.name === "enter")
        this.room.restart(pane).catch((error: unknown) => this.say(messageOf(error)));
      else if (event.type === "key") this.say(`Enter runs ${pane.address} again`);
      return;
    }
    if (event.type === "key" || event.type === "paste")
      pane.typist = {
        viewer: this,
        hasEntered: event.type === "key" && ["enter", "ctrl+j"].includes(event.name),
        at: performance.now(),
      };
    if (pane.input(event) === "refused" && !pane.closed) this.say(`${pane.address} is not reading its input`);
  }

  paste(text: string): void {
    const bytes = Buffer.from(withoutPasteEnd(text));
    for (const phase of ["start", "data", "end"] as const)
      this.takePaste({ type: "paste", phase, bytes: phase === "data" ? bytes : new Uint8Array() });
  }

  copy(text: string): void {
    if (text === "") return;
    this.lastCopied = text;
    this.events.emit("copied", text);
    this.say("copied to the clipboard");
  }

  say(text: string): void {
    this.flash = text;
    this.#flashTimer = this.#flashTimer?.refresh() ?? setTimeout(() => this.#endFlash(), FLASH_MS);
    this.invalidate();
  }

  dispose(): void {
    // A program must not be left waiting for the end of a paste.
    this.#pasteTarget?.({ type: "paste", phase: "end", bytes: new Uint8Array() });
    clearTimeout(this.#flashTimer);
  }

  takePaste(event: PasteEvent): void {
    if (event.phase === "start") {
      this.#pasteTarget = this.#findPasteTarget();
      this.isAfterPrefix = false;
      this.invalidate();
    }
    this.#pasteTarget?.(event);
    if (event.phase === "end") this.#pasteTarget = undefined;
  }

  /** A paste goes where a key would. */
  #findPasteTarget(): ((event: PasteEvent) => void) | undefined {
    const { overlay, active } = this;
    const search = active && this.scrolls.get(active)?.prompt;
    if (active && !overlay && !search) {
      this.scrolls.delete(active);
      return (event) => this.pass(active, event);
    }
    let gathered = Buffer.alloc(0);
    return ({ phase, bytes }) => {
      gathered = Buffer.concat([gathered, bytes], Math.min(gathered.length + bytes.length, PASTE_KEPT_BYTES));
      if (phase !== "end") return;
      if (overlay) overlay.paste?.(gathered.toString());
      else if (search) search.query = pasteIntoLine(search.query, gathered.toString());
      this.invalidate();
    };
  }

  #endFlash(): void {
    this.flash = undefined;
    this.invalidate();
  }
}

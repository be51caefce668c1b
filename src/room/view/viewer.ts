import { toRimzError } from "../../base/errors.ts";
import { InputDecoder } from "../../terminal/input/decoder.ts";
import { withoutPasteEnd } from "../../terminal/input/encoder.ts";
import type { InputEvent, PasteEvent } from "../../terminal/input/events.ts";
import { colorDepthOf } from "../../terminal/paint/outer-terminal.ts";
import type { CheckedParams, Notifications, Size } from "../protocol.ts";
import { logError } from "../server/log.ts";
import type { Pane } from "../server/pane.ts";
import type { Peer } from "../server/peer.ts";
import type { Room } from "../server/room.ts";
import type { Tab } from "../server/tab.ts";
import type { Question } from "../trees/questions.ts";
import { Keyboard } from "./keyboard.ts";
import { pasteIntoLine } from "./line-editing.ts";
import { Link } from "./link.ts";
import { Mouse } from "./mouse.ts";
import { askAboutTree, type Overlay } from "./overlays.ts";
import { Screen } from "./screen.ts";
import type { Scroll } from "./scroll.ts";

const FLASH_MS = 5000;
const NOTICES_KEPT = 20;
/** More than a dialog's line holds. */
const PASTE_KEPT_BYTES = 1024;

/** An attached client: what it looks at, and what its keys and mouse do. */
export class Viewer {
  readonly room: Room;
  readonly settings: Room["settings"];
  readonly link: Link;
  readonly screen: Screen;
  readonly keyboard: Keyboard;
  readonly mouse = new Mouse(this);
  size: Size;
  tab: Tab | undefined;
  /** The panes that this client has scrolled back, or is selecting in. */
  readonly scrolls = new Map<Pane, Scroll>();
  overlay: Overlay | undefined;
  /** A passing line in the bar. */
  flash: string | undefined;
  /** The sidebar's first line. It keeps the focused pane in view, except while the user has scrolled it. */
  readonly sidebar = { top: 0, isScrolled: false };
  lastCopied = "";
  /** Counts the keys and pastes of its user. */
  strokes = 0;
  readonly #peer: Peer;
  readonly #decoder = new InputDecoder((event) => this.#handle(event));
  readonly #colors: { foreground?: string; background?: string } = {};
  #notices: string[] = [];
  #flashTimer: NodeJS.Timeout | undefined;
  #question: Question | undefined;
  #watched: Pane | undefined;
  /** Takes the parts of the paste that is arriving, wherever the focus goes meanwhile. */
  #pasteTarget: ((event: PasteEvent) => void) | undefined;
  /** Undefined until the terminal has said. */
  #hasFocus: boolean | undefined;

  constructor(room: Room, peer: Peer, { size, env, settings, notice, tty }: Omit<CheckedParams<"attach">, "pane">) {
    this.room = room;
    this.#peer = peer;
    this.size = size;
    this.settings = room.settings = settings ?? room.settings;
    this.keyboard = new Keyboard(this);
    this.link = new Link(peer, tty, { onData: (bytes) => this.receive(bytes), onHangUp: () => this.detach("hangup") });
    this.screen = new Screen(this, this.link, colorDepthOf(env));
    if (notice) this.say(notice);
  }

  get focused(): Pane | undefined {
    return this.tab?.focused;
  }

  receive(bytes: Uint8Array): void {
    if (this.room.viewers.has(this)) this.#decoder.write(bytes);
  }

  resize(size: Size): void {
    this.size = this.room.size = size;
    this.screen.repaint();
    this.room.arrange();
  }

  /** Catches up with a change in the room's shape. */
  follow(): void {
    this.tab ??= this.room.tabs[0];
    for (const [pane, scroll] of this.scrolls) if (pane.closed || scroll.isStale) this.scrolls.delete(pane);
    const question = this.room.trees.questions.firstFor(this);
    if (this.#question !== question || this.overlay?.isOutdated?.()) this.overlay = undefined;
    this.#question = question;
    if (this.#question) this.overlay ??= askAboutTree(this, this.#question);
    if (this.#watched !== this.focused) this.sidebar.isScrolled = false;
    this.#watch(this.focused);
    this.screen.invalidate();
  }

  closeOverlay(): void {
    this.overlay = undefined;
    this.follow();
  }

  /** Sends something to a pane's program, and has its answer drawn without delay. */
  pass(pane: Pane, event: InputEvent): void {
    this.screen.expectEcho(pane);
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
      this.#paste({ type: "paste", phase, bytes: phase === "data" ? bytes : new Uint8Array() });
  }

  copy(text: string): void {
    if (text === "") return;
    this.lastCopied = text;
    this.screen.setClipboard(text);
    this.#peer.notify("copied", { text });
    this.say("copied to the clipboard");
  }

  say(text: string): void {
    this.flash = text;
    this.#flashTimer = this.#flashTimer?.refresh() ?? setTimeout(() => this.#endFlash(), FLASH_MS);
    this.screen.invalidate();
  }

  tell(lines: string[]): void {
    this.#notices = [...this.#notices, ...lines].slice(-NOTICES_KEPT);
    this.say(lines.join(" "));
  }

  /** A user who is known to be looking at the pane needs none. */
  wantsAlert(pane: Pane): boolean {
    return this.settings.notifications && !(this.#hasFocus && this.focused === pane);
  }

  detach(reason: Notifications["detached"]["reason"]): void {
    if (!this.room.viewers.has(this)) return;
    // A program must not be left waiting for the end of a paste.
    this.#pasteTarget?.({ type: "paste", phase: "end", bytes: new Uint8Array() });
    this.#watch(undefined);
    clearTimeout(this.#flashTimer);
    this.#decoder.dispose();
    this.mouse.dispose();
    this.screen.dispose();
    this.link.pause();
    this.#peer.notify("detached", { reason, notices: this.#notices });
    this.room.forget(this);
  }

  #handle(event: InputEvent): void {
    if (!this.room.viewers.has(this)) return;
    if (event.type === "color") return this.#learnColor(event.slot, event.value);
    if (event.type === "focus") return this.#noteFocus(event.focused);
    // Put last in the room's order of use.
    this.room.viewers.delete(this);
    this.room.viewers.add(this);
    if (event.type !== "mouse") this.strokes++;
    try {
      if (event.type === "key") this.keyboard.press(event);
      else if (event.type === "mouse") this.mouse.handle(event);
      else this.#paste(event);
    } catch (error) {
      logError(error);
      this.say(toRimzError(error).message);
    }
  }

  #paste(event: PasteEvent): void {
    if (event.phase === "start") {
      this.#pasteTarget = this.#findPasteTarget();
      this.keyboard.cancelPrefix();
      this.screen.invalidate();
    }
    this.#pasteTarget?.(event);
    if (event.phase === "end") this.#pasteTarget = undefined;
  }

  /** A paste goes where a key would. */
  #findPasteTarget(): ((event: PasteEvent) => void) | undefined {
    const { overlay, focused } = this;
    const search = focused && this.scrolls.get(focused)?.prompt;
    if (focused && !overlay && !search) {
      this.scrolls.delete(focused);
      return (event) => this.pass(focused, event);
    }
    let gathered = Buffer.alloc(0);
    return ({ phase, bytes }) => {
      gathered = Buffer.concat([gathered, bytes], Math.min(gathered.length + bytes.length, PASTE_KEPT_BYTES));
      if (phase !== "end") return;
      if (overlay) overlay.paste?.(gathered.toString());
      else if (search) search.query = pasteIntoLine(search.query, gathered.toString());
      this.screen.invalidate();
    };
  }

  #learnColor(slot: "foreground" | "background", value: string): void {
    this.#colors[slot] = value;
    this.room.setColors(this.#colors);
  }

  #noteFocus(focused: boolean): void {
    this.#hasFocus = focused;
    this.focused?.input({ type: "focus", focused });
  }

  #watch(pane: Pane | undefined): void {
    if (pane === this.#watched) return;
    if (!this.#watched?.closed) this.#watched?.input({ type: "focus", focused: false });
    if (this.#hasFocus !== false) pane?.input({ type: "focus", focused: true });
    this.#watched = pane;
  }

  #endFlash(): void {
    this.flash = undefined;
    this.screen.invalidate();
  }
}

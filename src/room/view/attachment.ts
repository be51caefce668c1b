import { toRimzError } from "../../base/errors.ts";
import { InputDecoder } from "../../terminal/input/decoder.ts";
import type { InputEvent } from "../../terminal/input/events.ts";
import { logError } from "../log.ts";
import type { Pane, TerminalColors } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { CheckedParams, Destination, Notifications, Size } from "../protocol.ts";
import type { Peer } from "../rpc/peer.ts";
import type { Question } from "../trees/questions.ts";
import { Keyboard } from "./controls/keyboard.ts";
import { Mouse } from "./controls/mouse.ts";
import { askAboutTree } from "./controls/overlays.ts";
import { Link } from "./screen/link.ts";
import { Screen } from "./screen/screen.ts";
import type { View } from "./view.ts";

const NOTICES_KEPT = 20;

export type AttachmentRoom = Pick<Room, "viewers" | "size" | "setColors" | "arrange" | "detach">;

/** An attached client. It joins a view to the terminal's keys, mouse and screen. */
export class Attachment {
  readonly view: View;
  readonly link: Link;
  readonly screen: Screen;
  readonly #room: AttachmentRoom;
  readonly #peer: Peer;
  readonly #keyboard: Keyboard;
  readonly #mouse: Mouse;
  readonly #decoder = new InputDecoder((event) => this.#handle(event));
  readonly #colors: TerminalColors = {};
  #notices: string[] = [];
  #question: Question | undefined;
  #watched: Pane | undefined;
  /** Undefined until the terminal has said. */
  #hasFocus: boolean | undefined;

  constructor(room: AttachmentRoom, view: View, peer: Peer, { env, notice, tty }: CheckedParams<"attach">) {
    this.view = view;
    view.env = env;
    this.#room = room;
    this.#peer = peer;
    this.#keyboard = new Keyboard(view);
    this.#mouse = new Mouse(view);
    this.link = new Link(peer, tty, { onData: (bytes) => this.receive(bytes), onHangUp: () => this.detach("hangup") });
    this.screen = new Screen(view, this.link, env);
    view.events.on("copied", (text) => peer.notify("copied", { text }));
    view.events.on("overlay-closed", () => this.follow());
    view.events.on("detach", (next) => this.detach("detached", next));
    if (notice) view.say(notice);
  }

  get isAttached(): boolean {
    return this.#room.viewers.has(this.view);
  }

  receive(bytes: Uint8Array): void {
    if (this.isAttached) this.#decoder.write(bytes);
  }

  resize(size: Size): void {
    this.view.size = size;
    if (!this.view.alone) this.#room.size = size;
    this.screen.repaint();
    this.#room.arrange();
  }

  /** Catches up with a change in the room's shape. */
  follow(): void {
    const { view } = this;
    if (!view.alone) view.tab ??= view.room.tabs[0];
    if (!view.focused) view.popup ??= view.popups.setAside[0];
    view.fitPopup();
    for (const [pane, scroll] of view.scrolls) if (pane.closed || scroll.isStale) view.scrolls.delete(pane);
    const { question } = view;
    if (this.#question !== question || view.overlay?.isOutdated?.()) view.overlay = undefined;
    this.#question = question;
    if (question) view.overlay ??= askAboutTree(view, question);
    if (this.#watched !== view.active) view.sidebar.isScrolled = false;
    this.#watch(view.active);
    this.screen.invalidate();
  }

  tell(lines: string[]): void {
    this.#notices = [...this.#notices, ...lines].slice(-NOTICES_KEPT);
    this.view.say(lines.join(" "));
  }

  /** A user who is known to be looking at the pane needs none. */
  wantsAlert(pane: Pane): boolean {
    return this.view.settings.notifications && this.hears(pane) && !(this.#hasFocus && this.view.active === pane);
  }

  /** A client that shows one pane leaves the others to their own windows. */
  hears(pane: Pane): boolean {
    return (this.view.alone ?? pane) === pane;
  }

  detach(reason: Notifications["detached"]["reason"], next?: Destination): void {
    if (!this.isAttached) return;
    this.view.dispose();
    this.#watch(undefined);
    this.#decoder.dispose();
    this.#mouse.dispose();
    this.screen.dispose();
    this.link.pause();
    this.#peer.notify("detached", { reason, notices: this.#notices, next });
    this.#room.detach(this.view);
    this.view.popups.setAsideFor(this.view);
  }

  #handle(event: InputEvent): void {
    if (!this.isAttached) return;
    if (event.type === "color") return this.#learnColor(event.slot, event.value);
    if (event.type === "focus") return this.#noteFocus(event.focused);
    const { view } = this;
    // Put last in the room's order of use.
    this.#room.viewers.delete(view);
    this.#room.viewers.add(view);
    if (event.type !== "mouse") view.strokes++;
    try {
      if (event.type === "key") this.#keyboard.press(event);
      else if (event.type === "mouse") this.#mouse.handle(event);
      else view.takePaste(event);
    } catch (error) {
      logError(error);
      view.say(toRimzError(error).message);
    }
  }

  #learnColor(slot: "foreground" | "background", value: string): void {
    this.#colors[slot] = value;
    this.#room.setColors(this.#colors);
  }

  #noteFocus(focused: boolean): void {
    this.#hasFocus = focused;
    this.view.active?.input({ type: "focus", focused });
  }

  #watch(pane: Pane | undefined): void {
    if (pane === this.#watched) return;
    if (!this.#watched?.closed) this.#watched?.input({ type: "focus", focused: false });
    if (this.#hasFocus !== false) pane?.input({ type: "focus", focused: true });
    this.#watched = pane;
  }
}

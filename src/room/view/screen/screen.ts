// When a client's screen is drawn: at once for the echo of a key, at most sixty times a second otherwise, and not at
// all while the client has not read the last frame.
import { Frame } from "../../../terminal/frame.ts";
import {
  BELL,
  clipboardSequence,
  colorDepthOf,
  isTmux,
  mouseMotionSequence,
  notificationSequence,
  throughTmux,
  titleSequence,
} from "../../../terminal/paint/outer-terminal.ts";
import { Painter } from "../../../terminal/paint/painter.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../../limits.ts";
import type { Pane } from "../../model/pane.ts";
import type { View } from "../view.ts";
import { drawCursor, drawRoom } from "./draw.ts";
import type { Link } from "./link.ts";

const FRAME_MS = 16;

export class Screen {
  readonly #view: View;
  readonly #link: Link;
  readonly #painter: Painter;
  readonly #isTmux: boolean;
  #frame = new Frame(1, 1);
  #stale = true;
  readonly #stalePanes = new Set<Pane>();
  /** Sequences to send with the next frame. Only the latest of a kind waits, so a flood of them costs nothing. */
  readonly #asides = new Map<string, string>();
  readonly #lastSent = new Map<string, string>();
  #echoFrom: Pane | undefined;
  #timer: NodeJS.Timeout | undefined;
  #drawnAt = -Infinity;
  #disposed = false;

  constructor(view: View, link: Link, env: Record<string, string>) {
    this.#view = view;
    this.#link = link;
    this.#painter = new Painter(colorDepthOf(env));
    this.#isTmux = isTmux(env);
    view.events.on("stale", () => this.invalidate());
    view.events.on("repaint", () => this.repaint());
    view.events.on("input", (pane) => (this.#echoFrom = pane));
    view.events.on("copied", (text) => this.setClipboard(text));
  }

  invalidate(): void {
    this.#stale = true;
    this.#schedule();
  }

  /** For when the terminal may no longer show what was sent to it. */
  repaint(): void {
    this.#painter.invalidate();
    this.#lastSent.clear();
    this.invalidate();
  }

  paneChanged(pane: Pane): void {
    if (pane.emulator.synchronizing) return;
    if (pane === this.#echoFrom && this.#canDrawAlone(pane)) {
      this.#echoFrom = undefined;
      // Only this pane: its neighbours' floods can wait for their frame.
      pane.emulator.drawChanges(this.#frame, this.#view.rectOf(pane));
      this.#send();
    } else if (!this.#stalePanes.has(pane) && this.#isOnShow(pane)) {
      this.#stalePanes.add(pane);
      this.#schedule();
    }
  }

  ring(): void {
    this.#addAside("bell", BELL);
  }

  setClipboard(text: string, selection = "c"): void {
    this.#tellDesktop(`selection ${selection[0]}`, clipboardSequence(text, selection));
  }

  notify(title: string, body: string): void {
    this.#tellDesktop(`notification ${title}`, notificationSequence(title, body));
  }

  dispose(): void {
    this.#disposed = true;
    clearTimeout(this.#timer);
  }

  #isOnShow(pane: Pane): boolean {
    const { active, tab } = this.#view;
    return pane === active || (tab?.tiles.some(({ cell, unfolded }) => cell === pane && !unfolded) ?? false);
  }

  #canDrawAlone(pane: Pane): boolean {
    const { overlay, flash, popup = pane, scrolls } = this.#view;
    return (
      !this.#stale &&
      !overlay &&
      !flash &&
      popup === pane &&
      !scrolls.has(pane) &&
      !this.#link.isBehind &&
      this.#isOnShow(pane)
    );
  }

  #tellDesktop(kind: string, sequence: string): void {
    this.#addAside(kind, this.#isTmux ? throughTmux(sequence) : sequence);
  }

  #addAside(kind: string, sequence: string): void {
    this.#asides.delete(kind);
    this.#asides.set(kind, sequence);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#disposed) return;
    this.#timer ??= setTimeout(() => this.#draw(), Math.max(0, this.#drawnAt + FRAME_MS - performance.now()));
  }

  #draw(): void {
    if (this.#disposed) return;
    // The spent timer stays set, so that nothing is scheduled until the client has caught up.
    if (this.#link.isBehind) return this.#link.whenCaughtUp(() => this.#draw());
    this.#timer = undefined;
    this.#drawnAt = performance.now();

    const view = this.#view;
    if (this.#stale || view.overlay || view.flash || view.popup || view.scrolls.size > 0) this.#drawEverything();
    else for (const pane of this.#stalePanes) pane.emulator.drawChanges(this.#frame, view.rectOf(pane));
    this.#stale = false;
    this.#stalePanes.clear();
    this.#send();
  }

  #drawEverything(): void {
    const { size, focused } = this.#view;
    const [cols, rows] = [Math.min(size.columns, MAX_COLUMNS), Math.min(size.rows, MAX_ROWS)];
    if (cols !== this.#frame.cols || rows !== this.#frame.rows) this.#frame = new Frame(cols, rows);
    this.#view.hotspots = drawRoom(this.#frame, this.#view);
    this.#keepSet(
      "title",
      titleSequence([focused?.address, focused?.emulator.title, "rimz"].filter(Boolean).join(" · ")),
    );
  }

  #send(): void {
    const { tab, active, settings } = this.#view;
    drawCursor(this.#frame, this.#view);
    if (settings.mouse) {
      const wantsMotion = (pane: Pane | undefined) => pane?.emulator.modes.mouse === "motion";
      const isWanted = wantsMotion(active) || (tab?.tiles.some(({ cell }) => wantsMotion(cell)) ?? false);
      this.#keepSet("motion", mouseMotionSequence(isWanted));
    }
    const text = this.#painter.paint(this.#frame) + [...this.#asides.values()].join("");
    this.#asides.clear();
    if (text !== "") this.#link.write(text);
  }

  /** Sends a sequence that sets some state of the terminal, unless the terminal is in that state. */
  #keepSet(kind: string, sequence: string): void {
    if (this.#lastSent.get(kind) === sequence) return;
    this.#lastSent.set(kind, sequence);
    this.#asides.set(kind, sequence);
  }
}

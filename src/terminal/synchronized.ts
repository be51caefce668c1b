import { Frame } from "./frame.ts";
import type { Screen } from "./xterm/screen.ts";

const MODE = 2026;
/** A program that dies in the middle of an update must not freeze its pane. */
const PATIENCE_MS = 1000;

/** Synchronized output: while a program is updating its screen, this holds the screen as it was before. */
export class SynchronizedOutput {
  held: { frame: Frame; cursor: Screen["cursor"] } | undefined;
  readonly #screen: Screen;
  readonly #onEnd: () => void;
  #spare: Frame | undefined;
  #timeout: NodeJS.Timeout | undefined;

  constructor(screen: Screen, onEnd: () => void) {
    this.#screen = screen;
    this.#onEnd = onEnd;
    const on = (final: string, handle: () => void) =>
      screen.parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        if (modes.includes(MODE)) handle();
        return false;
      });
    on("h", () => this.#begin());
    on("l", () => this.end());
  }

  end(): void {
    if (!this.held) return;
    this.held = undefined;
    this.dispose();
    this.#screen.endSynchronizedUpdate();
    this.#onEnd();
  }

  dispose(): void {
    clearTimeout(this.#timeout);
  }

  #begin(): void {
    if (this.held) return;
    const { cols, rows, cursor } = this.#screen;
    const frame = this.#spare?.cols === cols && this.#spare.rows === rows ? this.#spare : new Frame(cols, rows);
    for (let y = 0; y < rows; y++) frame.drawRow(0, y, cols, this.#screen.row(y));
    this.#spare = frame;
    this.held = { frame, cursor };
    this.#timeout = setTimeout(() => this.end(), PATIENCE_MS).unref();
  }
}

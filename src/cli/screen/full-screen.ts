// The user's terminal, taken over: frames go out through the room's painter, and keys and the mouse come in.

import { catchInterrupts } from "../../base/interrupts.ts";
import { Frame } from "../../terminal/frame.ts";
import { InputDecoder } from "../../terminal/input/decoder.ts";
import type { KeyEvent, MouseEvent } from "../../terminal/input/events.ts";
import { ASK_COLORS, colorDepthOf, enterSequence, LEAVE_SEQUENCE } from "../../terminal/paint/outer-terminal.ts";
import { Painter } from "../../terminal/paint/painter.ts";

export type ScreenEvent = KeyEvent | MouseEvent | { type: "paste"; text: string } | { type: "redraw" | "quit" };

export class FullScreen implements Disposable {
  readonly depth = colorDepthOf(process.env);
  /** What the terminal has said its default colours are, after `askColors`. */
  readonly colors: { foreground?: string; background?: string } = {};
  readonly #painter = new Painter(this.depth);
  readonly #mouse: boolean;
  readonly #events: ScreenEvent[] = [];
  #wake = () => {};
  #leave = () => {};

  constructor({ mouse }: { mouse: boolean }) {
    this.#mouse = mouse;
    this.#enter();
  }

  [Symbol.dispose](): void {
    this.#leave();
  }

  get size() {
    return { cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** Whether more input waits, so that a frame drawn now would never be seen. */
  get isBehind(): boolean {
    return this.#events.length > 0;
  }

  askColors(): void {
    process.stdout.write(ASK_COLORS);
  }

  async next(): Promise<ScreenEvent> {
    while (!this.isBehind) await new Promise<void>((resolve) => (this.#wake = resolve));
    return this.#events.shift()!;
  }

  post(event: ScreenEvent): void {
    this.#events.push(event);
    this.#wake();
  }

  show(draw: (frame: Frame) => void): void {
    const frame = new Frame(this.size.cols, this.size.rows);
    draw(frame);
    process.stdout.write(this.#painter.paint(frame));
  }

  /** Gives the terminal back for as long as `use` takes. Keys that were typed ahead are dropped. */
  async lend<T>(use: () => T | Promise<T>): Promise<T> {
    this.#leave();
    try {
      return await use();
    } finally {
      this.#events.length = 0;
      this.#enter();
    }
  }

  #enter(): void {
    const { stdin, stdout } = process;
    let pasted: Uint8Array[] = [];
    const decoder = new InputDecoder((event) => {
      if (event.type === "key" || event.type === "mouse") this.post(event);
      else if (event.type === "color") {
        this.colors[event.slot] = event.value;
        this.post({ type: "redraw" });
      } else if (event.type === "paste") {
        pasted = event.phase === "start" ? [] : [...pasted, event.bytes];
        if (event.phase === "end") this.post({ type: "paste", text: Buffer.concat(pasted).toString() });
      }
    });
    const read = (bytes: Buffer) => decoder.write(bytes);
    const redraw = () => {
      this.#painter.invalidate();
      this.post({ type: "redraw" });
    };
    const quit = () => this.post({ type: "quit" });
    const releaseInterrupts = catchInterrupts(quit);
    // Writing to a terminal that has closed fails, and there is then nothing to restore.
    for (const stream of [stdin, stdout]) stream.off("error", ignore).on("error", ignore);
    stdin.setRawMode(true).on("data", read).on("end", quit).resume();
    stdout.on("resize", redraw).write(enterSequence({ mouse: this.#mouse }));
    this.#painter.invalidate();
    this.#leave = () => {
      this.#leave = () => {};
      decoder.dispose();
      releaseInterrupts();
      stdout.off("resize", redraw).write(LEAVE_SEQUENCE);
      stdin.off("data", read).off("end", quit).setRawMode(false).pause();
    };
  }
}

function ignore(): void {}

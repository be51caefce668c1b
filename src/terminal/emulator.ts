import { printable } from "../base/text.ts";
import type { Rect } from "../layout/tile.ts";
import type { Frame } from "./frame.ts";
import { createRow, isBrightTextAt, type Row, textAt } from "./grid/cells.ts";
import type { PaneModes } from "./input/events.ts";
import { KeyboardModes } from "./keyboard-modes.ts";
import { type DefaultColors, OscCommands, type OscEvent } from "./osc.ts";
import { answerQueries } from "./queries.ts";
import { History } from "./scrollback/history.ts";
import { findText, joinRows, type Span, textBetween, type TextPoint, trimmedText } from "./scrollback/text.ts";
import { SynchronizedOutput } from "./synchronized.ts";
import { Screen } from "./xterm/screen.ts";

export type { PaneModes } from "./input/events.ts";
export type { TextPoint, Span } from "./scrollback/text.ts";
export type { ProgramStatus } from "./status.ts";

/** `redraw` says that a synchronized update has ended or timed out. */
export type EmulatorEvent = OscEvent | { type: "title"; title: string } | { type: "bell" } | { type: "redraw" };

export interface EmulatorOptions {
  cols: number;
  rows: number;
  /** In lines, however they wrap. */
  scrollback?: number;
  onEvent?: (event: EmulatorEvent) => void;
}

const DEFAULT_SCROLLBACK = 10_000;
const ALTERNATE_SCROLL = 1007;

/**
 * The terminal that a pane's program talks to. Rows are numbered through the history and on down the screen, and
 * keep their numbers as the pane scrolls. A change of width renumbers the history, possibly below zero.
 */
export class Emulator {
  title = "";
  readonly #history: History;
  readonly #screen: Screen;
  readonly #osc: OscCommands;
  readonly #keyboard: KeyboardModes;
  readonly #synchronized: SynchronizedOutput;
  /** The revision of the screen that each frame shows. */
  readonly #drawn = new WeakMap<Frame, number>();
  #cursorShape = 0;
  #alternateScroll = true;

  constructor({ cols, rows, scrollback = DEFAULT_SCROLLBACK, onEvent = () => {} }: EmulatorOptions) {
    const reply = (text: string) => onEvent({ type: "reply", text });
    this.#history = new History(scrollback);
    this.#osc = new OscCommands(onEvent);
    this.#screen = new Screen(cols, rows, this.#history, {
      onReply: reply,
      onTitle: (title) => onEvent({ type: "title", title: (this.title = printable(title)) }),
      onBell: () => onEvent({ type: "bell" }),
      onOsc: (command, payload) => this.#osc.handle(command, payload),
    });
    this.#keyboard = new KeyboardModes(this.#screen, reply);
    this.#synchronized = new SynchronizedOutput(this.#screen, () => onEvent({ type: "redraw" }));
    answerQueries(this.#screen, reply);
    this.#watchSequences(reply);
  }

  get cols(): number {
    return this.#screen.cols;
  }

  get rows(): number {
    return this.#screen.rows;
  }

  get modes(): PaneModes {
    const { kittyFlags, modifyOtherKeys } = this.#keyboard;
    return Object.assign(this.#screen.modes, { kittyFlags, modifyOtherKeys, alternateScroll: this.#alternateScroll });
  }

  /** Relative to the screen. `shape` is as in DECSCUSR. */
  get cursor(): { x: number; y: number; visible: boolean; shape: number } {
    const { x, y, visible } = this.#synchronized.held?.cursor ?? this.#screen.cursor;
    return { x, y, visible, shape: this.#cursorShape };
  }

  /** Whether the program is in the middle of an update, during which `draw` shows the screen from before it. */
  get synchronizing(): boolean {
    return this.#synchronized.held !== undefined;
  }

  /** The number of the oldest row that is kept. */
  get firstLine(): number {
    return this.#history.start;
  }

  /** The number of the screen's top row. */
  get screenLine(): number {
    return this.#history.end;
  }

  /** Parses at once: events fire, and the screen is up to date, before it returns. */
  write(output: Uint8Array | string): void {
    this.#screen.write(typeof output === "string" ? Buffer.from(output) : output);
  }

  resize(cols: number, rows: number): void {
    if (cols === this.cols && rows === this.rows) return;
    this.#screen.resize(cols, rows);
    this.#synchronized.end();
  }

  /** What to tell a program that asks for the default colours. */
  setColors({ foreground, background }: Partial<DefaultColors>): void {
    if (foreground) this.#osc.colors.foreground = foreground;
    if (background) this.#osc.colors.background = background;
  }

  /** Undoes whatever a program left switched on, and keeps its output, so that a shell can take over the pane. */
  resetModes(): void {
    const leaveAlternateScreen = this.modes.alternateScreen ? "\x1b[?1049l" : "";
    this.write(`\x18${leaveAlternateScreen}\x1b[!p\x1b[?1000;1006l\x1b[20l\x1b]2;\x07`);
    this.#resetOwnModes();
  }

  /** `wrapped` says that the row continues the one above. */
  line(number: number): { text: string; wrapped: boolean } {
    const row = this.#row(number) ?? createRow(0);
    return { text: trimmedText(row), wrapped: row.wrapped };
  }

  /** The text of each column: " " if blank, and "" for the right half of a wide character. */
  cells(number: number): string[] {
    const row = this.#row(number) ?? createRow(0);
    return Array.from({ length: this.cols }, (_, x) => textAt(row, x));
  }

  isBrightText(number: number, x: number): boolean {
    return isBrightTextAt(this.#row(number) ?? createRow(0), x);
  }

  /** The text between two cells, both included, with wrapped rows joined. */
  text(from: TextPoint, to: TextPoint): string {
    return textBetween((number) => this.#row(number), from, to);
  }

  capture({ scrollback = false } = {}): string {
    return joinRows(this.#allRows(scrollback)).trimEnd();
  }

  find(query: string, from: TextPoint, direction: "up" | "down"): Span | undefined {
    const first = { line: this.firstLine, x: -1 };
    const last = { line: this.screenLine + this.rows - 1, x: this.cols };
    const start = from.line < first.line ? first : from.line > last.line ? last : from;
    return findText((number) => this.#row(number), query, start, direction);
  }

  draw(frame: Frame, { x, y, width, height }: Rect, topLine = this.screenLine): void {
    const held = this.#synchronized.held?.frame.grid;
    for (let offset = 0; offset < height; offset++) {
      const number = topLine + offset;
      frame.drawRow(x, y + offset, width, held?.[number - this.screenLine] ?? this.#row(number));
    }
    if (held || topLine !== this.screenLine) this.#drawn.delete(frame);
    else this.#drawn.set(frame, this.#screen.revision);
  }

  /** Like `draw`, but only the rows that have changed. `rect` must be as the last `draw` into this frame left it. */
  drawChanges(frame: Frame, rect: Rect): void {
    const drawn = this.#drawn.get(frame);
    if (drawn === undefined || this.synchronizing) return this.draw(frame, rect);
    for (let y = 0; y < rect.height; y++)
      if (this.#screen.hasChangedSince(y, drawn)) frame.drawRow(rect.x, rect.y + y, rect.width, this.#screen.row(y));
    this.#drawn.set(frame, this.#screen.revision);
  }

  dispose(): void {
    this.#synchronized.dispose();
    this.#screen.dispose();
  }

  #row(number: number): Row | undefined {
    const y = number - this.screenLine;
    if (y < 0) return this.#history.row(number);
    return y < this.rows ? this.#screen.row(y) : undefined;
  }

  *#allRows(withHistory: boolean): Generator<Row> {
    if (withHistory) yield* this.#history.all();
    for (let y = 0; y < this.rows; y++) yield this.#screen.row(y);
  }

  #resetOwnModes(): void {
    this.#cursorShape = 0;
    this.#alternateScroll = true;
    this.#keyboard.reset();
    this.#synchronized.end();
    this.#osc.clearStatus();
  }

  /** A handler that returns false leaves the sequence to xterm as well. */
  #watchSequences(reply: (text: string) => void): void {
    const { parser } = this.#screen;
    parser.registerCsiHandler({ intermediates: " ", final: "q" }, ([shape = 0]) => {
      if (Number(shape) <= 6) this.#cursorShape = Number(shape);
      return false;
    });
    for (const final of "hl")
      parser.registerCsiHandler({ prefix: "?", final }, (modes) => {
        if (modes.includes(ALTERNATE_SCROLL)) this.#alternateScroll = final === "h";
        return false;
      });
    parser.registerCsiHandler({ prefix: "?", intermediates: "$", final: "p" }, ([mode]) => {
      if (mode === ALTERNATE_SCROLL) reply(`\x1b[?${mode};${this.#alternateScroll ? 1 : 2}$y`);
      return mode === ALTERNATE_SCROLL;
    });
    parser.registerEscHandler({ final: "c" }, () => {
      this.#resetOwnModes();
      return false;
    });
  }
}

// One client's view back into one pane: how far it has scrolled, and what it has found or selected there.
import type { Rect } from "../../layout/tile.ts";
import type { Emulator, TextPoint, Span } from "../../terminal/emulator.ts";
import type { Pane } from "../model/pane.ts";

export interface Search {
  direction: "up" | "down";
  query: string;
}

export class Scroll {
  readonly pane: Pane;
  /** Entered by key, it takes the keyboard. Entered by mouse, it ends as soon as the user types. */
  takesKeys = false;
  cursor: TextPoint;
  selection: { anchor: TextPoint; unit: "character" | "word" | "line" } | undefined;
  /** The search that is being typed. */
  prompt: Search | undefined;
  lastSearch: Search | undefined;
  #match: Span | undefined;
  #top: number;
  readonly #emulator: Emulator;
  readonly #cols: number;

  constructor(pane: Pane) {
    const { emulator } = pane;
    this.pane = pane;
    this.#emulator = emulator;
    this.#cols = emulator.cols;
    this.#top = emulator.screenLine;
    this.cursor = this.#clamp({ line: emulator.screenLine + emulator.cursor.y, x: emulator.cursor.x });
  }

  /** A change of width reflows the text, and the line numbers held here mean nothing after it. */
  get isStale(): boolean {
    return this.#cols !== this.#emulator.cols;
  }

  get top(): number {
    return Math.max(this.#emulator.firstLine, Math.min(this.#top, this.#emulator.screenLine));
  }

  get isAtBottom(): boolean {
    return this.top === this.#emulator.screenLine;
  }

  get position(): string | undefined {
    const { screenLine, firstLine } = this.#emulator;
    return this.isAtBottom && !this.takesKeys ? undefined : `↑ ${screenLine - this.top}/${screenLine - firstLine}`;
  }

  takeKeys(): this {
    this.takesKeys = true;
    return this;
  }

  scrollBy(lines: number): void {
    this.#top = this.top + lines;
    const line = Math.max(this.top, Math.min(this.cursor.line, this.top + this.#emulator.rows - 1));
    this.cursor = { ...this.cursor, line };
  }

  /** Moves the cursor, and the view just enough to show it. */
  moveTo(point: TextPoint): void {
    this.cursor = this.#clamp(point);
    this.#top = Math.max(this.cursor.line - this.#emulator.rows + 1, Math.min(this.top, this.cursor.line));
  }

  /** Goes to the next match, round the end if need be. */
  find({ query, direction }: Search): "found" | "not-found" {
    const emulator = this.#emulator;
    const farEnd =
      direction === "up"
        ? { line: emulator.screenLine + emulator.rows - 1, x: emulator.cols }
        : { line: emulator.firstLine, x: -1 };
    this.#match = emulator.find(query, this.cursor, direction) ?? emulator.find(query, farEnd, direction);
    if (!this.#match) return "not-found";
    const { start } = this.#match;
    if (start.line < this.top || start.line >= this.top + emulator.rows) this.#top = start.line - (emulator.rows >> 1);
    this.moveTo(start);
    return "found";
  }

  selectedText(): string {
    const range = this.#selected();
    return range ? this.#emulator.text(range.start, range.end) : "";
  }

  cursorOnScreen() {
    return { x: this.cursor.x, y: this.cursor.line - this.top, visible: this.takesKeys && !this.prompt, shape: 2 };
  }

  /** Rectangles relative to the pane. */
  highlights(): { rect: Rect; kind: "match" | "selection" }[] {
    return [
      ...this.#rowsOf(this.#match).map((rect) => ({ rect, kind: "match" as const })),
      ...this.#rowsOf(this.#selected()).map((rect) => ({ rect, kind: "selection" as const })),
    ];
  }

  #rowsOf(range: Span | undefined): Rect[] {
    if (!range) return [];
    const { width, height } = this.pane.rect;
    return Array.from({ length: height }, (_, y) => y).flatMap((y) => {
      const line = this.top + y;
      if (line < range.start.line || line > range.end.line) return [];
      const x = line === range.start.line ? range.start.x : 0;
      const end = line === range.end.line ? Math.min(width, range.end.x + 1) : width;
      return end > x ? [{ x, y, width: end - x, height: 1 }] : [];
    });
  }

  #selected(): Span | undefined {
    if (!this.selection) return undefined;
    const { anchor, unit } = this.selection;
    const isForward = anchor.line < this.cursor.line || (anchor.line === this.cursor.line && anchor.x <= this.cursor.x);
    const [start, end] = [this.#clamp(isForward ? anchor : this.cursor), this.#clamp(isForward ? this.cursor : anchor)];
    if (unit === "character") return { start, end };
    if (unit === "line") return { start: { ...start, x: 0 }, end: { ...end, x: this.#emulator.cols - 1 } };
    return { start: this.#edgeOfWord(start, -1), end: this.#edgeOfWord(end, 1) };
  }

  /** Quotes and brackets end a word here, but slashes and dots do not: most double clicks are on a path or a URL. */
  #edgeOfWord({ line, x }: TextPoint, step: number): TextPoint {
    const cells = this.#emulator.cells(line);
    const isInWord = (at: number) => !/[\s"'`()[\]{}<>│]/.test(cells[at] ?? " ");
    while (isInWord(x) && isInWord(x + step)) x += step;
    return { line, x };
  }

  #clamp({ line, x }: TextPoint): TextPoint {
    const { firstLine, screenLine, rows, cols } = this.#emulator;
    return { line: Math.max(firstLine, Math.min(line, screenLine + rows - 1)), x: Math.max(0, Math.min(x, cols - 1)) };
  }
}

import xterm, { type IParser, type Terminal } from "@xterm/headless";
import type { Row } from "../grid/cells.ts";
import type { PaneModes } from "../input/events.ts";
import type { History } from "../scrollback/history.ts";
import { type Core, coreOf, rowOfLine } from "./internals.ts";
import { takeOverPrinting } from "./print.ts";
import { resizeBuffers, takeOverScrolling } from "./scrolling.ts";
import { takeShortcuts } from "./shortcut.ts";
import { takeOverLinks, takeOverStrings } from "./strings.ts";
import { unicode } from "./unicode.ts";

export interface ScreenListener {
  onReply(text: string): void;
  onTitle(title: string): void;
  onBell(): void;
  /** Any OSC but titles and links. */
  onOsc(command: string, payload: string): void;
}

/** xterm keeps a buffer of four bytes for each byte of the largest piece that it was ever given. */
const PIECE_BYTES = 4096;
const TITLE_LIMIT = 512;
const REPEAT_LIMIT = 4096;
const MOUSE_MODES = { NONE: "none", X10: "press", VT200: "click", DRAG: "drag", ANY: "motion" } as const;

/** One headless xterm, made synchronous and bounded. It is at least two columns wide, to hold a wide character. */
export class Screen {
  readonly parser: IParser;
  /** Goes up with each change. */
  revision = 0;
  #rowRevisions: number[] = [];
  readonly #terminal: Terminal;
  readonly #core: Core;
  readonly #history: History;

  constructor(cols: number, rows: number, history: History, listener: ScreenListener) {
    const terminal = new xterm.Terminal({
      cols: Math.max(cols, 2),
      rows: Math.max(rows, 1),
      scrollback: 0,
      allowProposedApi: true,
      logLevel: "off",
      windowOptions: { getWinSizeChars: true, pushTitle: true, popTitle: true },
    });
    terminal.unicode.register(unicode);
    terminal.unicode.activeVersion = unicode.version;
    terminal.onData((text) => listener.onReply(text));
    terminal.onTitleChange((title) => listener.onTitle(title));
    terminal.onBell(() => listener.onBell());
    this.parser = terminal.parser;
    this.#terminal = terminal;
    this.#core = coreOf(terminal);
    this.#history = history;

    this.#noteChange();
    this.#core._inputHandler.onRequestRefreshRows((changed) => this.#noteChange(changed?.start, changed?.end));
    takeOverPrinting(this.#core);
    takeShortcuts(this.#core);
    takeOverScrolling(this.#core, history);
    takeOverLinks(this.#core);
    this.#routeStrings(listener);
    this.#clampCounts();
    // xterm's full reset forgets to show the cursor.
    this.parser.registerEscHandler({ final: "c" }, () => (this.#core.coreService.isCursorHidden = false));
  }

  get cols(): number {
    return this.#terminal.cols;
  }

  get rows(): number {
    return this.#terminal.rows;
  }

  get cursor(): { x: number; y: number; visible: boolean } {
    const { x, y } = this.#core._bufferService.buffers.active;
    return { x: Math.min(x, this.cols - 1), y, visible: !this.#core.coreService.isCursorHidden };
  }

  get modes(): Omit<PaneModes, "kittyFlags" | "modifyOtherKeys" | "alternateScroll"> {
    const { coreService, coreMouseService, _bufferService } = this.#core;
    const modes = coreService.decPrivateModes;
    return {
      applicationCursor: modes.applicationCursorKeys,
      bracketedPaste: modes.bracketedPasteMode,
      focusEvents: modes.sendFocus,
      mouse: MOUSE_MODES[coreMouseService.activeProtocol],
      mouseEncoding: coreMouseService.activeEncoding === "DEFAULT" ? "legacy" : "sgr",
      alternateScreen: _bufferService.buffers.active === _bufferService.buffers.alt,
    };
  }

  /** Good only until the next write. */
  row(y: number): Row {
    return rowOfLine(this.#core._bufferService.buffers.active.lines.get(y));
  }

  hasChangedSince(y: number, revision: number): boolean {
    return (this.#rowRevisions[y] ?? 0) > revision;
  }

  write(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      this.#core._inputHandler.parse(bytes.subarray(at, at + PIECE_BYTES));
  }

  resize(cols: number, rows: number): void {
    const [width, height] = [Math.max(cols, 2), Math.max(rows, 1)];
    if (width === this.cols && height === this.rows) return;
    resizeBuffers(this.#core, this.#history, width, height, () => this.#terminal.resize(width, height));
    this.#noteChange();
  }

  /** Calls back on a switch to or from the alternate screen. */
  onSwitch(listener: () => void): void {
    this.#terminal.buffer.onBufferChange(listener);
  }

  endSynchronizedUpdate(): void {
    this.#core.coreService.decPrivateModes.synchronizedOutput = false;
  }

  dispose(): void {
    this.#terminal.dispose();
  }

  #noteChange(first = 0, last = this.rows - 1): void {
    this.#rowRevisions.length = this.rows;
    this.#rowRevisions.fill(++this.revision, first, last + 1);
  }

  #routeStrings(listener: ScreenListener): void {
    const handler = this.#core._inputHandler;
    takeOverStrings(this.#core, {
      onOsc(text) {
        const [command = ""] = text.split(";", 1);
        const payload = text.slice(command.length + 1);
        if (command === "0" || command === "2") handler.setTitle(Buffer.from(payload.slice(0, TITLE_LIMIT)).toString());
        else if (command === "8") handler.setHyperlink(payload);
        else listener.onOsc(command, payload);
      },
      onDcs(id, payload) {
        if (id === "$q") handler.requestStatusString(payload);
        // XTGETTCAP: "no such capability" sends a program to terminfo without a wait.
        if (id === "+q") listener.onReply("\x1bP0+r\x1b\\");
      },
    });
  }

  /** xterm loops as often as it is told to, and a count can be two thousand million. */
  #clampCounts(): void {
    const clamp = (final: string, limit: () => number) =>
      this.#core.registerCsiHandler({ final }, ({ params }) => {
        params[0] = Math.min(params[0]!, limit());
        return false;
      });
    for (const final of "TLM") clamp(final, () => this.rows);
    for (const final of "IZ") clamp(final, () => this.cols);
    clamp("b", () => REPEAT_LIMIT);
  }
}

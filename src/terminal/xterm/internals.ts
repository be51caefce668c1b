// The private parts of @xterm/headless that this folder relies on. Nothing outside it touches them, and
// test/terminal/xterm checks each one.
import xterm, { type IFunctionIdentifier, type Terminal } from "@xterm/headless";
import { COLOR, type Decoration, type Row, WORDS } from "../grid/cells.ts";

export interface Core {
  _inputHandler: InputHandler;
  _bufferService: { scroll(erase: Attributes, wrapped?: boolean): void; buffers: Buffers };
  _charsetService: { charset: object | undefined };
  _oscLinkService: { registerLink(link: { id?: string; uri: string }): unknown; addLineToLink(): void };
  coreService: {
    isCursorHidden: boolean;
    modes: { insertMode: boolean };
    decPrivateModes: {
      applicationCursorKeys: boolean;
      bracketedPasteMode: boolean;
      sendFocus: boolean;
      synchronizedOutput: boolean;
      wraparound: boolean;
    };
  };
  coreMouseService: { activeProtocol: "NONE" | "X10" | "VT200" | "DRAG" | "ANY"; activeEncoding: string };
  /** Unlike the public one, it passes the parser's own parameters, which a handler may change for the next. */
  registerCsiHandler(id: IFunctionIdentifier, handle: (parameters: { params: Int32Array }) => boolean): unknown;
}

interface InputHandler {
  _parser: Parser;
  _onLineFeed: { fire(): void };
  _curAttrData: Attributes;
  _eraseAttrData(): Attributes;
  /** Fires after each parse with the rows that it changed, or with nothing for all of them. */
  onRequestRefreshRows(listener: (rows: { start: number; end: number } | undefined) => void): unknown;
  markRangeDirty(start: number, end: number): void;
  /** Parses at once. The public `write` queues for a timer. */
  parse(data: Uint8Array): void;
  print(codes: Uint32Array, start: number, end: number): void;
  carriageReturn(): void;
  lineFeed(): void;
  charAttributes(parameters: Parser["_params"]): void;
  setTitle(title: string): void;
  setHyperlink(payload: string): void;
  requestStatusString(setting: string): void;
}

interface Parser {
  /** 0 outside any sequence. */
  currentState: number;
  precedingJoinState: number;
  _params: { reset(): void; addParam(value: number): void };
  _oscParser: object;
  _dcsParser: object;
  parse(codes: Uint32Array, length: number): void;
  identToString(id: number): string;
}

export interface Attributes {
  fg: number;
  bg: number;
}

interface Buffers {
  active: ScreenBuffer;
  normal: ScreenBuffer;
  alt: ScreenBuffer;
}

export interface ScreenBuffer {
  x: number;
  y: number;
  savedX: number;
  savedY: number;
  scrollTop: number;
  scrollBottom: number;
  lines: { length: number; maxLength: number; get(y: number): Line; set(y: number, line: Line): void; recycle(): Line };
}

export interface Line {
  _data: Uint32Array;
  _combined: Record<number, string>;
  /** `_urlId` is whatever `registerLink` returned. */
  _extendedAttrs: Record<number, { _ext: number; _urlId: string | 0 }>;
  length: number;
  isWrapped: boolean;
  /** Added here: the line is empty from this column on. Looking for its end would be a quarter of the cost of a flood. */
  extent: number;
}

// xterm writes every cell through one of these two methods.
const linePrototype = Object.getPrototypeOf(
  coreOf(new xterm.Terminal({ rows: 1 }))._bufferService.buffers.active.lines.get(0),
);
for (const name of ["setCell", "setCellFromCodepoint"]) {
  const write: (this: Line, x: number, ...cell: unknown[]) => void = linePrototype[name];
  linePrototype[name] = function (this: Line, x: number, first: unknown, second: unknown, third: unknown) {
    if (!(x < this.extent)) this.extent = Math.min(x + 1, this._data.length / WORDS);
    write.call(this, x, first, second, third);
  };
}

export function coreOf(terminal: Terminal): Core {
  return (terminal as Terminal & { _core: Core })._core;
}

/** The row shares the line's cells, so it is good only until the next write. */
export function rowOfLine(line: Line): Row {
  const decorations: Record<number, Decoration> = {};
  for (const x in line._extendedAttrs) {
    const { _ext, _urlId } = line._extendedAttrs[x]!;
    // xterm records SGR 59, the default underline colour, as all ones.
    decorations[x] = { underline: (_ext & COLOR) === COLOR ? _ext & ~COLOR : _ext, link: _urlId || "" };
  }
  return { cells: line._data, clusters: line._combined, decorations, wrapped: line.isWrapped };
}

/** The line takes over the row's cells. */
export function setLine(line: Line, { cells, clusters, decorations, wrapped }: Row): void {
  line._data = cells;
  line.length = line.extent = cells.length / WORDS;
  line._combined = clusters;
  line._extendedAttrs = {};
  for (const [x, { underline, link }] of Object.entries(decorations))
    line._extendedAttrs[Number(x)] = { _ext: underline, _urlId: link || 0 };
  line.isWrapped = wrapped;
}

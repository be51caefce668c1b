// One test for each private part of xterm that src/terminal/xterm relies on, run on an unmodified terminal.
// After an upgrade, a failure here names the part that moved.
import xterm from "@xterm/headless";
import { expect, test, vi } from "vitest";
import * as cell from "../../../src/terminal/grid/cells.ts";
import { coreOf, rowOfLine } from "../../../src/terminal/xterm/internals.ts";

function core(output = "", prepare = (_core) => {}) {
  const made = coreOf(new xterm.Terminal({ cols: 10, rows: 3, scrollback: 0 }));
  prepare(made);
  made._inputHandler.parse(Buffer.from(output));
  return made;
}

const buffer = (output, prepare) => core(output, prepare)._bufferService.buffers.active;
const firstRow = (output, prepare) => rowOfLine(buffer(output, prepare).lines.get(0));

test("parse is synchronous, and a line's _data is three words a cell", () => {
  const wide = 2 << cell.WIDTH_SHIFT;
  expect([...firstRow("a日").cells.subarray(0, 12)]).toEqual([
    cell.EMPTY | 97,
    0,
    0,
    wide | 0x65e5,
    0,
    0,
    0,
    0,
    0,
    cell.EMPTY,
    0,
    0,
  ]);
});

test.each([
  ["1", cell.BOLD, 0],
  ["2", 0, cell.DIM],
  ["3", 0, cell.ITALIC],
  ["4", cell.UNDERLINE, cell.DECORATED],
  ["5", cell.BLINK, 0],
  ["7", cell.INVERSE, 0],
  ["8", cell.INVISIBLE, 0],
  ["9", cell.STRIKETHROUGH, 0],
  ["53", 0, cell.OVERLINE],
  ["91;48;5;200", cell.PALETTE_16 | 9, cell.PALETTE_256 | 200],
  ["38;2;1;2;3", cell.RGB | 0x010203, 0],
])("_curAttrData and a cell's words after SGR %s", (parameters, fg, bg) => {
  expect(core(`\x1b[${parameters}m`)._inputHandler._curAttrData).toMatchObject({ fg, bg });
  expect([...firstRow(`\x1b[${parameters}mx`).cells.subarray(1, 3)]).toEqual([fg >>> 0, bg]);
});

test("_combined holds a cluster", () => {
  expect(cell.textAt(firstRow("e\u0301"), 0)).toBe("e\u0301");
});

test("_ext holds an underline's style and colour, with all ones for the default", () => {
  const { decorations } = firstRow("\x1b[4:3;58;5;9ma\x1b[59mb");
  const curly = 3 << cell.UNDERLINE_STYLE_SHIFT;
  expect([decorations[0].underline, decorations[1].underline]).toEqual([curly | cell.PALETTE_256 | 9, curly]);
});

test("_urlId is whatever registerLink returned, and addLineToLink is its only other user", () => {
  const service = { registerLink: ({ id, uri }) => `${id} ${uri}`, addLineToLink: vi.fn<() => void>() };
  const row = firstRow("\x1b]8;id=a;b\x07x", (made) => Object.assign(made._oscLinkService, service));
  expect(row.decorations[0].link).toBe("a b");
  expect(service.addLineToLink).toHaveBeenCalledWith("a b", 0);
});

test.each([
  ["x and y", "\nab", { x: 2, y: 1 }],
  ["savedX and savedY", "\nab\x1b7\x1b[H", { savedX: 2, savedY: 1 }],
  ["scrollTop and scrollBottom", "\x1b[2;3r", { scrollTop: 1, scrollBottom: 2 }],
  ["a list of lines that is full", "", { lines: { length: 3, maxLength: 3 } }],
])("a buffer has %s", (_, output, expected) => {
  expect(buffer(output)).toMatchObject(expected);
});

test("a line has length and isWrapped, and recycle moves the first to the end", () => {
  const { lines } = buffer("x".repeat(11));
  const [first, second] = [lines.get(0), lines.get(1)];
  expect(second).toMatchObject({ length: 10, isWrapped: true });
  lines.recycle();
  expect(lines.get(0)).toBe(second);
  expect(lines.get(2)).toBe(first);
});

test.each([
  ["printing", "abc", 3],
  ["erasing", "\x1b[41m\x1b[4X", 4],
  ["inserting", "\x1b[@", 10],
  ["filling", "\x1b#8", 10],
])("%s goes through the two methods that keep a line's extent", (_, output, extent) => {
  const line = buffer(output, (made) => (made._bufferService.buffers.active.lines.get(0).extent = 0)).lines.get(0);
  expect(line.extent).toBe(extent);
});

test("buffers.active is normal or alt", () => {
  const [before, after] = ["", "\x1b[?1049h"].map((output) => core(output)._bufferService.buffers);
  expect([before.active === before.normal, after.active === after.alt]).toEqual([true, true]);
});

test("line feeds and wraps go through scroll, with _eraseAttrData", () => {
  const scroll = vi.fn<() => void>();
  const made = core(`\x1b[41m\n\n\n${"x".repeat(11)}`, (made) => (made._bufferService.scroll = scroll));
  expect(made._inputHandler._eraseAttrData().bg).toBe(cell.PALETTE_16 | 1);
  expect(scroll.mock.calls).toEqual([
    [made._inputHandler._eraseAttrData()],
    [made._inputHandler._eraseAttrData(), true],
  ]);
});

test("onRequestRefreshRows tells of the rows that a parse touched, and those given to markRangeDirty", () => {
  const ranges = [];
  const handler = core("\n")._inputHandler;
  handler.onRequestRefreshRows((range) => ranges.push(range));
  handler.parse(Buffer.from("a\n"));
  handler.print = () => handler.markRangeDirty(0, 1);
  handler.parse(Buffer.from("a"));
  expect(ranges).toEqual([
    { start: 1, end: 2 },
    { start: 0, end: 2 },
  ]);
});

test("text goes through print", () => {
  const print = vi.fn<() => void>();
  core("\rab", (made) => (made._inputHandler.print = print));
  expect(print).toHaveBeenCalledWith(expect.any(Uint32Array), 1, 3);
});

test("the parser is given code points, and its state is 0 only outside a sequence", () => {
  const parse = vi.fn<() => void>();
  core("é\n", (made) => (made._inputHandler._parser.parse = parse));
  expect([...parse.mock.calls[0][0].subarray(0, parse.mock.calls[0][1])]).toEqual([0xe9, 0x0a]);
  const isOutside = (output) => core(output)._inputHandler._parser.currentState === 0;
  expect(["a", "\x1b", "\x1b[1", "\x1b]2;", "\x1b[1m"].map(isOutside)).toEqual([true, false, false, false, true]);
});

test("carriageReturn, lineFeed and charAttributes with _params do what their sequences do", () => {
  const made = core("ab");
  const handler = made._inputHandler;
  const fire = vi.spyOn(handler._onLineFeed, "fire");
  handler.carriageReturn();
  handler.lineFeed();
  handler._parser._params.reset();
  handler._parser._params.addParam(1);
  handler.charAttributes(handler._parser._params);
  expect(made._bufferService.buffers.active).toMatchObject({ x: 0, y: 1 });
  expect(handler._curAttrData.fg).toBe(cell.BOLD);
  expect(fire).toHaveBeenCalledOnce();
});

test("precedingJoinState has the last width, until a control", () => {
  expect(["日", "日\x1b[m"].map((output) => core(output)._inputHandler._parser.precedingJoinState)).toEqual([4, 0]);
});

test.each([
  ["_oscParser", "\x1b]2;a\x07", ["start", "put", "end"]],
  ["_dcsParser", "\x1bP$qa\x1b\\", ["hook", "put", "unhook"]],
])("%s can be replaced", (field, output, methods) => {
  const calls = [];
  const parser = Object.fromEntries(methods.map((name) => [name, () => void calls.push(name)]));
  core(output, (made) => (made._inputHandler._parser[field] = parser));
  expect(calls).toEqual(methods);
});

test("identToString names a DCS", () => {
  expect(core()._inputHandler._parser.identToString((0x24 << 8) | 0x71)).toBe("$q");
});

test("setTitle, setHyperlink and requestStatusString do what their sequences do", () => {
  const terminal = new xterm.Terminal({ rows: 3 });
  const seen = [];
  terminal.onTitleChange((title) => seen.push(title));
  terminal.onData((reply) => seen.push(reply));
  const handler = coreOf(terminal)._inputHandler;
  handler.setTitle("vim");
  handler.requestStatusString("r");
  handler.setHyperlink(";https://example.com");
  expect([...seen, handler._curAttrData.bg]).toEqual(["vim", "\x1bP1$r1;3r\x1b\\", cell.DECORATED]);
});

test("registerCsiHandler can change a count before xterm acts on it", () => {
  const halve = ({ params }) => !(params[0] /= 2);
  expect(buffer("\x1b[8C", (made) => made.registerCsiHandler({ final: "C" }, halve)).x).toBe(4);
});

test("charset is set only while another than ASCII is in use", () => {
  expect(["", "\x1b(0", "\x1b(0\x1b(B"].map((output) => !!core(output)._charsetService.charset)).toEqual([
    false,
    true,
    false,
  ]);
});

test.each([
  ["?25l", { coreService: { isCursorHidden: true } }],
  ["4h", { coreService: { modes: { insertMode: true } } }],
  ["?1h", { coreService: { decPrivateModes: { applicationCursorKeys: true } } }],
  ["?7l", { coreService: { decPrivateModes: { wraparound: false } } }],
  ["?1004h", { coreService: { decPrivateModes: { sendFocus: true } } }],
  ["?2004h", { coreService: { decPrivateModes: { bracketedPasteMode: true } } }],
  ["?2026h", { coreService: { decPrivateModes: { synchronizedOutput: true } } }],
  ["?1002;1006h", { coreMouseService: { activeProtocol: "DRAG", activeEncoding: "SGR" } }],
])("CSI %s shows in the services", (mode, expected) => {
  expect(core(`\x1b[${mode}`)).toMatchObject(expected);
});

import fc from "fast-check";
import { Emulator } from "../../src/terminal/emulator.ts";
import { Frame } from "../../src/terminal/frame.ts";
import * as cell from "../../src/terminal/grid/cells.ts";

/** An emulator that has read `output`, with the events that it raised. */
export function pane(output = "", options = {}) {
  const events = [];
  const emulator = new Emulator({ cols: 20, rows: 5, ...options, onEvent: (event) => events.push(event) });
  emulator.write(output);
  const replies = () => events.flatMap((event) => (event.type === "reply" ? event.text : [])).join("");
  return Object.assign(emulator, { events, replies });
}

export function frameOf(emulator, topLine) {
  const frame = new Frame(emulator.cols, emulator.rows);
  emulator.draw(frame, { x: 0, y: 0, width: frame.cols, height: frame.rows }, topLine);
  return frame;
}

/** xterm leaves bits of an earlier RGB colour above a palette index. */
const withoutStaleBits = (word) => ((word & cell.COLOR_MODE) === cell.RGB ? word : word & ~0xffff00);

/** All that a person could see of each cell. */
export function looksOf(frame) {
  return frame.grid.map((row) =>
    Array.from({ length: frame.cols }, (_, x) => {
      const [fg, bg] = row.cells.subarray(x * 3 + 1, x * 3 + 3).map(withoutStaleBits);
      const { underline, link } = cell.decorationAt(row, x);
      const shape = fg & cell.UNDERLINE ? Math.max(underline >> cell.UNDERLINE_STYLE_SHIFT, 1) : 0;
      return [
        cell.textAt(row, x),
        fg,
        bg & ~cell.DECORATED,
        shape,
        shape && withoutStaleBits(underline) & cell.COLOR,
        link,
      ].join();
    }),
  );
}

export function numbered(count, from = 1) {
  return Array.from({ length: count }, (_, index) => `line ${from + index}`);
}

const small = fc.integer({ min: 0, max: 12 });
const byte = fc.integer({ min: 0, max: 255 });
const csi = (parameters, final) => parameters.map((values) => `\x1b[${[values].flat().join(";")}${final}`);

// oxfmt-ignore
const text = fc.constantFrom(
  "a", "word ", "a longer run of text", "   ", "é", "e\u0301", "日本語", "한글", "😀", "👨‍👩‍👧", "👍🏽", "🇳🇴", "🇳", "❤️", "❤", "─│", "→", "\u0301", "\u200d",
);

const attributes = fc.oneof(
  csi(
    fc.constantFrom(0, 1, 2, 3, 4, 5, 7, 8, 9, 21, 22, 23, 24, 27, 31, 39, 44, 49, 53, 59, 92, 105, "4:3", "4:5"),
    "m",
  ),
  csi(fc.tuple(fc.constantFrom(38, 48, 58), fc.constant(5), byte), "m"),
  csi(fc.tuple(fc.constantFrom(38, 48, 58), fc.constant(2), byte, byte, byte), "m"),
  fc.constantFrom(";https://example.com/a", "id=7;file:///tmp/b", ";").map((link) => `\x1b]8;${link}\x1b\\`),
);

const editing = fc.oneof(
  fc.constantFrom(
    "\r",
    "\n",
    "\b",
    "\t",
    "\x1bM",
    "\x1b7",
    "\x1b8",
    "\x1b(0",
    "\x1b(B",
    "\x1b[4h",
    "\x1b[4l",
    "\x1b[r",
  ),
  fc.constantFrom(..."ABCDGJKLMPSTX@b".split("")).chain((final) => csi(small, final)),
  fc.constantFrom("H", "r").chain((final) => csi(fc.tuple(small, small), final)),
  fc.constantFrom("h", "l").chain((final) => csi(fc.constantFrom("?7", "?25", "?1049"), final)),
  csi(fc.integer({ min: 0, max: 6 }), " q"),
);

const joined = (part) => fc.array(part, { maxLength: 40, size: "max" }).map((parts) => parts.join(""));

/** What a program that only appends might print. */
export const styledText = joined(fc.oneof({ arbitrary: text, weight: 3 }, attributes, fc.constant("\r\n")));

/** What a full-screen program might print. */
export const programOutput = joined(fc.oneof({ arbitrary: text, weight: 2 }, attributes, editing));

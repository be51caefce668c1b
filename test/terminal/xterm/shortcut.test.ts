import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { coreOf, rowOfLine } from "../../../src/terminal/xterm/internals.ts";
import { takeOverPrinting } from "../../../src/terminal/xterm/print.ts";
import { takeShortcuts } from "../../../src/terminal/xterm/shortcut.ts";
import { unicode } from "../../../src/terminal/xterm/unicode.ts";
import { seeded } from "../../support/seeded.ts";
import { programOutput, styledText } from "../support.ts";

function stateAfter(bytes, readLength, prepare = (_core) => {}) {
  const terminal = new xterm.Terminal({ cols: 24, rows: 40, scrollback: 0, allowProposedApi: true, logLevel: "off" });
  terminal.unicode.register(unicode);
  terminal.unicode.activeVersion = unicode.version;
  const core = coreOf(terminal);
  takeOverPrinting(core);
  prepare(core);
  for (let at = 0; at < bytes.length; at += readLength) core._inputHandler.parse(bytes.subarray(at, at + readLength));
  const { x, y, lines } = core._bufferService.buffers.active;
  const { fg, bg } = core._inputHandler._curAttrData;
  return JSON.stringify({ x, y, fg, bg, rows: Array.from({ length: 40 }, (_, row) => rowOfLine(lines.get(row))) });
}

// oxfmt-ignore
const nearMisses = fc.constantFrom(
  "\x1b[m", "\x1b[;m", "\x1b[;31;m", "\x1b[0031m", "\x1b[38;5;999m", "\x1b[99999999999m", "\x1b[38m", `\x1b[${"1;".repeat(40)}31m`,
  "\x1b[3\n1m", "\x1b[31\x1b[1m", "\x1b[>4;2m", "\x1b[1 m", "\x1b]2;a\r\nb\x07", "\x1b[20h", "\x1b[20l", "\x7f", "\x85", "\x9b31m", "\0",
  "\x0e", "\x0f", "\x1b)0", "\x1b[2b",
);

test("the shortcut leaves the screen as xterm's own parser does, however the output is cut into reads", () => {
  const output = fc.array(fc.oneof(styledText, programOutput, nearMisses, nearMisses), { maxLength: 8 });
  fc.assert(
    fc.property(output, fc.integer({ min: 1, max: 200 }), (parts, readLength) => {
      const bytes = Buffer.from(parts.join(""));
      expect(stateAfter(bytes, readLength, takeShortcuts)).toBe(stateAfter(bytes, readLength));
    }),
    seeded(1, 500),
  );
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Painter } from "../../../src/terminal/paint/painter.ts";
import { seeded } from "../../support/seeded.ts";
import { frameOf, numbered, pane, programOutput, styledText } from "../support.ts";

const everything = (emulator) => emulator.capture({ scrollback: true });
const painted = (frame) => new Painter("truecolor").paint(frame);

describe("keeping", () => {
  test("10,000 lines are kept by default, under numbers that do not change", () => {
    const emulator = pane(numbered(12_005).join("\r\n"));
    expect([emulator.firstLine, emulator.screenLine]).toEqual([2000, 12_000]);
    expect([1999, 2000, 7776, 12_004].map((line) => emulator.line(line).text)).toEqual([
      "",
      "line 2001",
      "line 7777",
      "line 12005",
    ]);
    expect(everything(emulator)).toBe(numbered(10_005, 2001).join("\n"));
  });

  test.each([0, 1, 3])("a limit of %i holds", (scrollback) => {
    expect(everything(pane(numbered(50).join("\r\n"), { scrollback }))).toBe(
      numbered(5 + scrollback, 46 - scrollback).join("\n"),
    );
  });

  test("a row looks the same in the history as it did on the screen", () => {
    fc.assert(
      fc.property(fc.oneof(styledText, programOutput), (output) => {
        const emulator = pane(`\x1b[5S${output}\x1b[?1049l\x1b[r`);
        const [top, before] = [emulator.screenLine, painted(frameOf(emulator))];
        emulator.write("\x1b[5S");
        expect(painted(frameOf(emulator, top))).toBe(before);
      }),
      seeded(4, 300),
    );
  });

  test.each([
    ["SU in a region at the top", "\x1b[1;3r\x1b[2S", ["line 1", "line 2"]],
    ["a line feed in a region at the top", "\x1b[1;3r\x1b[3H\n", ["line 1"]],
    ["clearing the screen", "\x1b[2J", numbered(5)],
    ["a region lower down", "\x1b[2;4r\x1b[2S", []],
    ["the alternate screen", "\x1b[?1049hx\n\n\n\n\n\n\x1b[2J", []],
    ["clearing the scrollback", "\n\n\x1b[3J", []],
  ])("%s leaves the right rows in the history", (_, output, kept) => {
    const emulator = pane(numbered(5).join("\r\n") + output);
    const { firstLine, screenLine } = emulator;
    expect(Array.from({ length: screenLine - firstLine }, (_, index) => emulator.line(firstLine + index).text)).toEqual(
      kept,
    );
  });
});

describe("resizing", () => {
  test("rewraps the screen and the history, and the cursor stays on its character", () => {
    const emulator = pane("0123456789abcdefghijKLM\r\n日本語日本語\r\n$ make", { rows: 3 });
    emulator.resize(5, 3);
    const rows = Array.from({ length: 10 }, (_, index) => emulator.line(emulator.firstLine + index).text);
    expect(rows).toEqual(["01234", "56789", "abcde", "fghij", "KLM", "日本", "語日", "本語", "$ mak", "e"]);
    expect(emulator.cursor).toMatchObject({ x: 1, y: 2 });

    emulator.resize(30, 4);
    expect(frameOf(emulator).lines()).toEqual(["0123456789abcdefghijKLM", "日本語日本語", "$ make", ""]);
    expect(emulator.cursor).toMatchObject({ x: 6, y: 2 });
  });

  test("a cleared screen does not take the history back", () => {
    const emulator = pane(`${numbered(9).join("\r\n")}\x1b[H\x1b[2J$`);
    emulator.resize(20, 8);
    expect(emulator.capture()).toBe("$");
  });

  test("the shell's screen is in order after a resize under a full-screen program", () => {
    const emulator = pane("0123456789abcde\r\n$ \x1b[?1049h\x1b[H0123456789abcde");
    emulator.resize(10, 5);
    expect(frameOf(emulator).lines().slice(0, 2)).toEqual(["0123456789", ""]);
    emulator.write("\x1b[?1049lls");
    expect(frameOf(emulator).lines().slice(0, 3)).toEqual(["0123456789", "abcde", "$ ls"]);
  });

  test("a spell at 1 by 1 loses nothing of a full history", () => {
    const emulator = pane(numbered(105).join("\r\n"), { scrollback: 200 });
    emulator.resize(1, 1);
    expect(emulator.line(emulator.firstLine).text).toBe("li");
    emulator.resize(20, 5);
    expect(everything(emulator)).toBe(numbered(105).join("\n"));
    expect(frameOf(emulator).lines()).toEqual(numbered(5, 101));
  });

  test("no run of sizes changes the text, or where the next output goes", () => {
    const sizes = fc.array(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 12 }), fc.boolean()));
    fc.assert(
      fc.property(styledText, sizes, (output, sizes) => {
        const emulator = pane(output);
        for (const [cols, rows, scrollsBack] of sizes) {
          emulator.resize(cols, rows);
          if (scrollsBack) emulator.line(emulator.firstLine);
        }
        emulator.write("next");
        expect(everything(emulator)).toBe(everything(pane(`${output}next`)));
      }),
      seeded(4, 500),
    );
  });
});

describe("reading", () => {
  const sample = () => pane("one Two\r\n日本 two (x)\r\nwrapped two\r\n\r\n\r\nend", { cols: 10, rows: 3 });

  test("a selection joins wrapped rows and takes a wide character whole, from either end", () => {
    expect(sample().text({ line: 1, x: 3 }, { line: 4, x: 0 })).toBe("本 two (x)\nwrapped two");
    expect(sample().text({ line: 1, x: 0 }, { line: 0, x: 4 })).toBe("Two\n日");
    expect(sample().line(4)).toEqual({ text: "o", wrapped: true });
  });

  test("a row that is rewritten shorter is no longer joined to the next", () => {
    expect(pane(`${"x".repeat(22)}\x1b[Hshort\x1b[K`).capture()).toBe("short\nxx");
  });

  test("a search goes from match to match, across wraps, in either direction", () => {
    const emulator = sample();
    const starts = (query, from, direction) => {
      const found = emulator.find(query, from, direction)?.start;
      return found ? [`${found.line}:${found.x}`, ...starts(query, found, direction)] : [];
    };
    expect(starts("two", { line: 99, x: 0 }, "up")).toEqual(["3:8", "1:5", "0:4"]);
    expect(starts("two", { line: 0, x: 4 }, "down")).toEqual(["1:5", "3:8"]);
    expect(starts("Two", { line: -9, x: 0 }, "down")).toEqual(["0:4"]);
    expect(emulator.find("(x)", { line: 0, x: 0 }, "down")).toEqual({
      start: { line: 1, x: 9 },
      end: { line: 2, x: 1 },
    });
    expect(emulator.find("本", { line: 0, x: 0 }, "down")).toEqual({
      start: { line: 1, x: 2 },
      end: { line: 1, x: 3 },
    });
  });
});

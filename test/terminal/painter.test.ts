import xterm from "@xterm/headless";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Frame } from "../../src/terminal/frame.ts";
import { enterSequence } from "../../src/terminal/paint/outer-terminal.ts";
import { Painter } from "../../src/terminal/paint/painter.ts";
import { unicode } from "../../src/terminal/xterm/unicode.ts";
import { seeded } from "../support/seeded.ts";
import { frameOf, looksOf, pane, programOutput } from "./support.ts";

function paintText(output, depth = "truecolor") {
  return new Painter(depth).paint(frameOf(pane(output)));
}

describe("the output, read by a second terminal", () => {
  const size = fc.record({ cols: fc.integer({ min: 7, max: 50 }), rows: fc.integer({ min: 1, max: 8 }) });
  const step = fc.record({
    outputs: fc.tuple(programOutput, programOutput),
    resize: fc.option(size, { freq: 2 }),
    scrolledBy: fc.nat(3),
    overlay: fc.option(fc.record({ x: fc.integer({ min: -2, max: 30 }), y: fc.nat(7) })),
  });

  /** Two panes with a border between, and sometimes text and a highlight over them. */
  function compose(panes, { cols, rows }, { outputs, scrolledBy, overlay }) {
    const frame = new Frame(cols, rows);
    const split = cols >> 1;
    const rects = [
      { x: 0, y: 0, width: split, height: rows },
      { x: split + 1, y: 0, width: cols - split - 1, height: rows },
    ];
    frame.fill({ x: split, y: 0, width: 1, height: rows }, "│", { fg: 8 });
    panes.forEach((each, index) => {
      each.resize(rects[index].width, rows);
      each.write(outputs[index]);
      each.draw(frame, rects[index], each.screenLine - scrolledBy * index);
    });
    if (overlay) frame.text(overlay.x, overlay.y, "帮助 ok", { bold: true, bg: "#102030" });
    if (overlay) frame.restyle({ x: overlay.x + 3, y: 0, width: 4, height: 2 }, { inverse: true });
    if (panes[0].cursor.visible) frame.cursor = panes[0].cursor;
    return frame;
  }

  test("equals the panes that were drawn, frame after frame", () => {
    fc.assert(
      fc.property(size, fc.array(step, { minLength: 1, maxLength: 6 }), (size, steps) => {
        const panes = [pane(), pane()];
        const painter = new Painter("truecolor");
        const outer = pane(enterSequence({ mouse: true }), size);
        for (const step of steps) {
          size = step.resize ?? size;
          outer.resize(size.cols, size.rows);
          const frame = compose(panes, size, step);
          outer.write(painter.paint(frame));
          expect(looksOf(frameOf(outer))).toEqual(looksOf(frame));
          expect(outer.cursor).toMatchObject(frame.cursor ?? { visible: false });
          expect(painter.paint(frame)).toBe("");
        }
      }),
      seeded(4, 400),
    );
  });

  test("equals a pane of which only the changes were drawn", () => {
    const odd = fc.constantFrom(
      "\x1bc",
      "\x1b#8",
      "\x1b[?2026h",
      "\x1b[?2026l",
      "\x1b[2 @",
      "\x1b[2'}",
      "\x1bD",
      "\x1bE",
    );
    const cut = fc.tuple(programOutput, fc.nat(30)).map(([output, length]) => output.slice(0, length));
    fc.assert(
      fc.property(fc.array(fc.oneof(odd, cut, cut, programOutput), { maxLength: 30, size: "max" }), (outputs) => {
        const [program, outer] = [pane(), pane(enterSequence({ mouse: true }))];
        const [frame, painter] = [new Frame(20, 5), new Painter("truecolor")];
        for (const output of outputs) {
          program.write(output);
          program.drawChanges(frame, { x: 0, y: 0, width: 20, height: 5 });
          outer.write(painter.paint(frame));
          expect(looksOf(frameOf(outer))).toEqual(looksOf(frameOf(program)));
        }
        program.dispose();
      }),
      seeded(4, 200),
    );
  });

  test("equals what an unmodified xterm makes of the program's own output", async () => {
    const read = async (output) => {
      const terminal = new xterm.Terminal({ cols: 20, rows: 5, allowProposedApi: true });
      terminal.unicode.register(unicode);
      terminal.unicode.activeVersion = unicode.version;
      await new Promise((resolve) => terminal.write(output, resolve));
      const { active } = terminal.buffer;
      return Array.from({ length: 100 }, (_, index) => {
        const at = active.getLine(active.baseY + Math.floor(index / 20)).getCell(index % 20);
        return [at.getChars() || " ", at.getFgColor(), at.getBgColor(), at.isBold(), at.isItalic(), at.isDim()].join();
      });
    };
    // Wide characters and marks are left out: xterm leaves stray halves of the first, and gives the second a cell.
    const narrowOutput = programOutput.map((output) => output.replace(/[^\0-\xff]/g, ""));
    await fc.assert(
      fc.asyncProperty(narrowOutput, async (output) => {
        expect(await read(paintText(output))).toEqual(await read(output));
      }),
      seeded(4, 200),
    );
  });

  test("keeps text in its column in a terminal that takes emoji for narrow", async () => {
    const terminal = new xterm.Terminal({ cols: 20, rows: 5, allowProposedApi: true });
    await new Promise((resolve) => terminal.write(paintText("😀a👨‍👩‍👧b"), resolve));
    const line = terminal.buffer.active.getLine(0);
    expect([line.getCell(2).getChars(), line.getCell(5).getChars()]).toEqual(["a", "b"]);
  });
});

test("an echoed key costs one byte", () => {
  const [shell, painter] = [pane("$ "), new Painter("truecolor")];
  const paint = () => painter.paint(Object.assign(frameOf(shell), { cursor: shell.cursor }));
  paint();
  shell.write("l");
  expect(paint()).toBe("l");
  painter.invalidate();
  expect(paint()).toMatch(/^\x1b\[\?2026h.*\$ l.*\x1b\[\?2026l$/);
});

test.each([
  ["truecolor", "\x1b[1;38;2;250;10;10;48;5;22mx"],
  ["256", "\x1b[1;38;5;196;48;5;22mx"],
  ["16", "\x1b[1;91;42mx"],
  ["none", "\x1b[1mx"],
])("colours degrade to %s", (depth, expected) => {
  expect(paintText("\x1b[1;38;2;250;10;10;48;5;22mx", depth)).toContain(expected);
});

test("an underline keeps its shape and colour, and a link its target", () => {
  const output = paintText("\x1b[4:3;58;2;1;2;3m\x1b]8;id=a;https://example.com/é x\x07x");
  expect(output).toContain("\x1b[4m\x1b[4:3m\x1b[58:2::1:2:3m\x1b]8;id=a;https://example.com/%C3%A9%20x\x1b\\x");
  expect(output).toContain("\x1b]8;;\x1b\\");
});

test("nothing that a pane prints or a title holds gets out as a control sequence", () => {
  const OWN_SEQUENCES = /\x1b\[[\d;:]*[mHGKXJ]|\x1b\[\?(25|2026)[hl]|\x1b\]8;[!-~]*\x1b\\/g;
  const openers = fc.constantFrom(
    "\x1b",
    "\x1b[",
    "\x1b]2;",
    "\x1b]8;;",
    "\x1b]8;id=",
    "\x1bP",
    "\x9b",
    "\x9c",
    "\x07",
  );
  const hostile = fc.array(fc.oneof(openers, fc.string({ unit: "binary-ascii" }), fc.string({ unit: "binary" })));
  fc.assert(
    fc.property(hostile, (parts) => {
      const emulator = pane(parts.join(""));
      const frame = frameOf(emulator);
      frame.text(0, 3, emulator.title);
      frame.text(0, 4, parts.join(""));
      expect(new Painter("truecolor").paint(frame).replace(OWN_SEQUENCES, "")).not.toMatch(/\p{Cc}/u);
    }),
    seeded(4, 1000),
  );
});

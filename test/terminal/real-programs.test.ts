// Real programs get the same keys in a rimz pane and in plain tmux at the pane's size, and must look the same.
import { execa } from "execa";
import { vi } from "vitest";
import { Frame } from "../../src/terminal/frame.ts";
import { textAt } from "../../src/terminal/grid/cells.ts";
import { expect, test } from "../support/test.ts";
import { looksOf, pane } from "./support.ts";

const isMissing = async (program) => (await execa("sh", ["-c", `command -v ${program}`], { reject: false })).failed;

const SOURCE = Array.from({ length: 300 }, (_, n) =>
  n % 7 === 0
    ? `/* 注释 ${n}: naïve 😀 ${"a long line that wraps ".repeat(n % 11)}*/`
    : `\tint value_${n} = compute("text", ${n}); // note`,
).join("\n");

/** What a window shows inside a rectangle: text, attributes and the cursor. */
async function viewOf(window, { x, y, width, height }) {
  const format = "#{window_width} #{window_height} #{cursor_flag} #{cursor_x} #{cursor_y}";
  const [cols, rows, isVisible, cursorX, cursorY] = (await window.tmux("display", "-p", format)).split(" ").map(Number);
  const screen = pane((await window.tmux("capture-pane", "-p", "-e")).replaceAll("\n", "\r\n"), { cols, rows });
  const frame = new Frame(width, height);
  screen.draw(frame, { x: -x, y: -y, width: cols, height: rows });
  // tmux does not report the colour of blanks at the end of a line.
  const looks = looksOf(frame).map((cells, row) =>
    cells.filter((_, at) => textAt(frame.grid[row], at) !== " ").join("|"),
  );
  return { lines: frame.lines(), looks, cursor: isVisible ? [cursorX - x, cursorY - y] : "hidden" };
}

/** Each step is some keys, by their tmux names, and a text that they bring onto the screen. */
async function expectSameScreens(world, command, steps) {
  world.write("app/sample.c", SOURCE);
  world.program("subject", `#!/bin/sh\n${command}\n`);
  const inRimz = await world.window("COLORTERM=truecolor rimz agents subject");
  await inRimz.sees(steps[0][1]);
  const [{ rect }] = (await world.json("pane", "list")).panes;
  const plain = await world.window("clear; exec subject", { columns: rect.width, rows: rect.height });

  for (const [keys, text] of steps) {
    for (const window of [inRimz, plain]) {
      await window.press(...keys);
      await window.sees(text);
    }
    await vi.waitFor(
      async () => expect(await viewOf(inRimz, rect), text).toEqual(await viewOf(plain, { ...rect, x: 0, y: 0 })),
      { timeout: 30_000 },
    );
  }
}

test.skipIf(await isMissing("vim"))("vim", ({ world }) =>
  expectSameScreens(
    world,
    "exec vim -N -n -u NONE -i NONE +'set bs=2 bg=dark tgc nu cul hls ls=2 ru | syntax on' sample.c",
    [
      [[], "value_1 "],
      [["C-f", "C-f", "C-e", "C-e", "C-y"], "value_75 "],
      [["/value_200", "Enter"], "value_201"],
      [["O", "日本語 é typed", "Left", "BSpace", "End", "!", "Escape"], "é typd!"],
      [[":vsplit", "Enter", "G", "V", "Up", "Up"], "VISUAL LINE"],
      [["d", "C-w", "l", "gg", "5dd", "NPage", "PPage"], "value_5 "],
    ],
  ),
);

test.skipIf(await isMissing("less"))("less", ({ world }) =>
  expectSameScreens(world, "LESSHISTFILE=- exec less -N sample.c", [
    [[], "value_1 "],
    [["Space", "Down", "Down", "Up"], "value_60 "],
    [["/注释 21", "Enter"], "value_211"],
    [["G"], "(END)"],
    [["g", "Right"], "that wraps"],
    [["h"], "SUMMARY OF LESS COMMANDS"],
  ]),
);

test.skipIf(await isMissing("htop"))("htop", ({ world }) => {
  // No meters, and one process that does nothing, so that the screen does not depend on the moment.
  const settings = "fields=0 2 1\nleft_meters=Hostname\nleft_meter_modes=2\nright_meters=Blank\nright_meter_modes=2\n";
  world.write("htoprc", settings, { mode: 0o444 });
  const command = `[ -e "$ROOT/pid" ] || { sleep 3600 & echo $! > "$ROOT/pid"; }
    HTOPRC="$ROOT/htoprc" exec htop -p "$(cat "$ROOT/pid")"`;
  return expectSameScreens(world, command, [
    [[], "sleep 3600"],
    [["F6", "Down"], "Sort by"],
    [["Enter", "F9", "Down", "Down"], "SIGKILL"],
    [["q", "F2", "Right", "Down"], "Display options"],
    [["F10", "F1"], "Press any key"],
  ]);
});

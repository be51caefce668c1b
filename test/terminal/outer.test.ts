import { expect, test } from "vitest";
import * as outer from "../../src/terminal/paint/outer-terminal.ts";
import { pane } from "./support.ts";

test("leaving undoes all that entering and painting did, even after half a sequence", () => {
  const terminal = pane("$ rimz");
  const before = { modes: terminal.modes, cursor: terminal.cursor, text: terminal.capture() };
  terminal.write(outer.enterSequence({ mouse: true }) + outer.mouseMotionSequence(true));
  expect(terminal.modes).toMatchObject({ alternateScreen: true, mouse: "motion", kittyFlags: 5, bracketedPaste: true });
  terminal.write(`${outer.titleSequence("room")}\x1b[?2026h\x1b[?25l\x1b[6 qpane\x1b]8;;http`);
  terminal.write(outer.LEAVE_SEQUENCE);
  expect({ modes: terminal.modes, cursor: terminal.cursor, text: terminal.capture() }).toEqual(before);
  expect([terminal.title, terminal.synchronizing]).toEqual(["", false]);
});

test("a title, a notification and the clipboard carry any text as text", () => {
  const text = "9;\x07\x1b\\\x9c\x1b[2Jé";
  const terminal = pane(
    outer.titleSequence(text) + outer.notificationSequence("", text) + outer.clipboardSequence(text),
  );
  expect(terminal.events.map(({ type }) => type)).toEqual(["title", "notification", "clipboard"]);
  expect(terminal.events[2].text).toBe(text);
  expect(terminal.capture()).toBe("");
});

test.each([
  [{ TERM: "xterm-256color", COLORTERM: "truecolor" }, "truecolor"],
  [{ TERM: "xterm-kitty" }, "truecolor"],
  [{ TERM: "tmux-256color" }, "256"],
  [{ TERM: "linux" }, "16"],
  [{ TERM: "vt100" }, "none"],
  [{ TERM: "xterm-256color", NO_COLOR: "1" }, "none"],
])("%o shows %s", (env, depth) => {
  expect(outer.colorDepthOf(env)).toBe(depth);
});

import { expect, test } from "vitest";
import { Frame } from "../../src/terminal/frame.ts";
import { textWidth, truncate } from "../../src/terminal/width.ts";
import { pane } from "./support.ts";

test("text is clipped to its limit and to the frame, never through a wide character", () => {
  const frame = new Frame(6, 3);
  expect(frame.text(0, 0, "日本語", {}, 5)).toBe(4);
  frame.text(3, 1, "a日本");
  frame.text(-1, 2, "日ab\n");
  frame.text(0, 3, "below");
  expect(frame.lines()).toEqual(["日本", "   a日", " ab␊"]);
});

test("drawing over half of a wide character blanks the other half", () => {
  const frame = new Frame(6, 1);
  frame.text(0, 0, "日本語");
  frame.text(1, 0, "ab");
  expect(frame.lines()).toEqual([" ab 語"]);
});

test("a pane stays inside its rectangle, whether that is smaller or larger", () => {
  const frame = new Frame(8, 3);
  frame.fill({ x: 0, y: 0, width: 99, height: 99 }, ".");
  pane("ab日本").draw(frame, { x: 1, y: 0, width: 5, height: 1 });
  pane("cd", { cols: 2, rows: 1 }).draw(frame, { x: 3, y: 1, width: 4, height: 9 });
  expect(frame.lines()).toEqual([".ab日 ..", "...cd  .", "...    ."]);
});

test.each([
  ["abc", 3],
  ["日本", 4],
  ["e\u0301", 1],
  ["😀", 2],
  ["👨‍👩‍👧", 2],
  ["👍🏽", 2],
  ["🇳🇴", 2],
  ["❤️", 2],
  ["a\u200bb\u202e", 2],
])("%s is %i wide, in a title and in a pane", (text, width) => {
  expect(textWidth(text)).toBe(width);
  expect(pane(text).cursor.x).toBe(width);
});

test("truncate marks the cut", () => {
  expect([6, 5, 4, 1, 0].map((width) => truncate("日本語", width))).toEqual(["日本語", "日本…", "日…", "…", ""]);
});

import { execa } from "execa";
import { expect, test } from "vitest";
import { readDuration } from "../../src/base/duration.ts";
import { printable, shellLine } from "../../src/base/text.ts";

test("a shell reads a quoted line back as the same words", async () => {
  const words = ["plain", "", "two words", "it's", '$(touch x) `y` "z"', "a\nb", "*", "~", "é日本"];
  const { stdout } = await execa("sh", ["-c", shellLine(["printf", "%s\\0", ...words])]);
  expect(stdout.split("\0").slice(0, -1)).toEqual(words);
});

test("control characters become visible", () => {
  expect(printable("a\x1b[2J\n\x9bb é")).toBe("a␛[2J␊\ufffdb é");
});

test.each([
  ["90s", 90_000],
  ["1h30m", 5_400_000],
  ["250ms", 250],
  ["1.5d", 129_600_000],
  [2, 2000],
  ["45", 45_000],
])("%s is %i ms", (text, milliseconds) => {
  expect(readDuration(text)).toBe(milliseconds);
});

test.each(["", "soon", "0s", "-5m", "5x", "1h30", "1e9d", "99999d"])("%j is no duration", (text) => {
  expect(readDuration(text)).toBeUndefined();
});

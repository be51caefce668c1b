import { expect, test } from "vitest";
import { parseKey } from "../../src/base/keys.ts";

test.each([
  ["Ctrl-Space", "ctrl+space"],
  ["C-B", "ctrl+b"],
  ["shift+ctrl+b", "ctrl+shift+b"],
  ["M-Left", "alt+left"],
  ["shift+d", "D"],
  ["PgUp", "pageup"],
  ["-", "-"],
  ["alt++", "alt++"],
  [" ", "space"],
  ["", undefined],
  ["ctrl+", undefined],
  ["hyper+x", undefined],
  ["constructor", undefined],
])("%j is %s", (written, name) => {
  expect(parseKey(written)?.name).toBe(name);
});

import { vi } from "vitest";
import { copyToSystemClipboard } from "../../src/cli/room/clipboard.ts";
import { expect, test } from "../support/test.ts";

test("pbcopy is told that its input is UTF-8, whatever the locale", async ({ world }) => {
  world.program("pbcopy", `#!/bin/sh\necho "$LC_ALL $(cat)" > "$ROOT/copied"\n`);
  vi.stubGlobal("process", { ...process, platform: "darwin", env: { ...world.env, LC_ALL: "C" } });
  copyToSystemClipboard("привет");
  vi.unstubAllGlobals();
  await expect.poll(() => world.read("copied")).toBe("en_US.UTF-8 привет\n");
});

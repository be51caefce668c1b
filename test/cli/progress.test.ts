import { expect, test } from "../support/test.ts";

test("a wait shows what it is for, and leaves nothing on the screen", async ({ world }) => {
  await world.sh("rimz worktree new t");
  world.program("git", '#!/bin/sh\nuntil [ -e "$ROOT/go" ]; do sleep 0.05; done\nPATH=${PATH#*:} exec git "$@"\n');
  const window = await world.window("rimz worktree checkpoint t");
  await window.sees(/[⠋-⠿] taking a checkpoint/);
  world.write("go", "");
  await window.sees(/^checkpoint 1 of t/);
  expect(await window.screen()).not.toContain("taking");
});

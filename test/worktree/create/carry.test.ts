import { expect, test } from "../../support/test.ts";

const STATE =
  "git status --porcelain -uall; git diff --cached; cat a.txt; cksum < 'bin*'; readlink link; ls -l private | cut -c1-10";

test("--carry copies what is staged, edited, deleted and new, and changes nothing in the main checkout", async ({
  world,
}) => {
  await world.sh(String.raw`echo 'staged ' >> a.txt; git add a.txt; echo edited >> a.txt; rm b.txt; put .env secret
    printf '\0\1' > 'bin*'; ln -s a.txt link; put private key; chmod 600 private; put new/deep x; touch empty`);
  const before = await world.sh(STATE);
  await world.sh("git init -q inner; rimz worktree new t --carry; rm -rf inner");
  expect([await world.sh(STATE), await world.sh(`cd $TREES/t; ${STATE}`)]).toEqual([before, before]);
  expect(world.exists(world.tree("t", ".env"))).toBe(false);
});

test("a tree's name is a base, and work is carried onto it only where it fits", async ({ world }) => {
  await world.sh("rimz worktree new t --branch feature/login; change $TREES/t a.txt 5 one; echo mine >> a.txt");
  expect((await world.json("worktree", "new", "u", "--base", "t", "--carry")).base.ref).toBe("feature/login");
  expect(await world.sh("grep '[a-z]' $TREES/u/a.txt")).toBe("one\nmine");
  await world.sh("echo other > a.txt");
  expect((await world.failure("worktree", "new", "v", "--base", "t", "--carry")).code).toBe("MERGE_CONFLICT");
  expect([world.exists(world.tree("v")), world.read("app/a.txt")]).toEqual([false, "other\n"]);
});

test("--no-sync installs nothing, in a tree or a slot", async ({ world }) => {
  world.config("[agents.worktree]\nsync = true");
  world.program("npm", '#!/bin/sh\necho ran >> "$ROOT/installs"\n');
  await world.sh(`commit . package.json {}; commit . package-lock.json {}; rimz worktree new t --no-sync
    rimz run --no-sync -- true; rimz run --no-sync -- true`);
  expect(world.read("installs")).toBeUndefined();
  await world.sh("rimz run -- true");
  expect(world.read("installs")).toBe("ran\n");
});

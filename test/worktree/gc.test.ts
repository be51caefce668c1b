import { expect, test } from "../support/test.ts";

const names = (rows) => rows.map(({ name }) => name);

test("--all works from anywhere, spares a new empty tree, and forgets a repository that has gone", async ({
  world,
}) => {
  await world.sh(`rimz worktree new landed; change $TREES/landed a.txt 1 x; squash landed; rimz worktree new empty
    git clone -q . $ROOT/gone; rimz worktree new t --root $ROOT/gone; rm -rf $ROOT/gone`);
  const round = JSON.parse(await world.sh("rimz gc --all --json", { cwd: "/" }));
  expect([names(round.removed), names(round.kept), round.bytes > 0]).toEqual([["landed"], ["empty"], true]);
  expect(await world.sh("ls ~/.rimz/repositories | grep -c .")).toBe("1");
  expect(names((await world.json("gc")).removed)).toEqual(["empty"]);
});

test("a stale registration is cleared and its unlanded branch kept; an unmarked one is left", async ({ world }) => {
  await world.sh(
    "rimz worktree new t; change $TREES/t a.txt 1 work; git worktree add -q --detach $TREES/theirs; rm -r $TREES",
  );
  expect(names((await world.json("gc", "--dry-run")).removed)).toEqual(["t"]);
  expect(await world.sh("ls .git/worktrees")).toBe("t\ntheirs");
  await world.json("gc");
  expect(await world.sh("ls .git/worktrees; git log -1 --format=%s t")).toBe("theirs\nwrite a.txt");
});

test("an expired lease is dropped from a tree that stays for its work", async ({ world }) => {
  await world.sh("rimz worktree new t; echo x > $TREES/t/new; rimz worktree lease t --ttl 1ms");
  expect((await world.json("gc")).repositories).toMatchObject([{ expiredLeases: ["t"] }]);
  expect(await world.row("t")).toMatchObject({ lease: null, keepReasons: ["dirty"] });
});

test("--watch takes a tree once it lands, and stops cleanly", async ({ world }) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 1 x");
  const watcher = world.rimz("gc", "--watch", "100ms");
  await world.sh("squash t");
  await expect.poll(() => world.exists(world.tree("t"))).toBe(false);
  watcher.kill("SIGINT");
  expect(await watcher).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("removed (1)") });
});

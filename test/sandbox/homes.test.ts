// A confined agent's home leaves and comes back with its tree.
import { expect } from "../support/test.ts";
import { install } from "./agent.ts";
import { testIn } from "./confined.ts";

const test = testIn("sandbox");
const headless = (world, script) => world.rimz("agents", "claude", script, "-p", "-w", "t", "--isolation", "sandbox");

test("plans and conversations are saved, and credentials and their backups are not", async ({ world }) => {
  install(world);
  await world.sh("put ~/.claude.json login-1; put ~/.claude/.credentials.json login-2");
  const { stdout } = await headless(
    world,
    "cd; cat .claude.json .claude/.credentials.json; mkdir .claude/backups; cp .claude.json .claude/backups/.claude.json.backup.1; echo idea > .claude/plan",
  );
  expect(stdout).toBe("login-1\nlogin-2");
  expect(await world.sh("test ! -e $TREES/t; grep -rl login- ~/.rimz .git || true")).toBe("");
  expect((await world.json("worktree", "restore")).restorable).toMatchObject([{ name: "t", expiresAt: null }]);

  await world.sh("rimz worktree restore t; rimz worktree lease t; rimz gc");
  expect((await headless(world, "cat ~/.claude/plan ~/.claude.json")).stdout).toBe("idea\nlogin-1");
});

test("a later tree of the same name starts with an empty home", async ({ world }) => {
  install(world);
  await headless(world, "echo idea > ~/plan");
  expect((await headless(world, "ls ~; echo listed")).stdout).toBe("listed");
});

test("gc leaves the homes of a repository whose disk is not there", async ({ world }) => {
  install(world);
  await headless(world, "echo idea > ~/plan; save work");
  await world.sh("cd $ROOT; mv app unmounted; rimz gc --all; mv unmounted app");
  expect((await headless(world, "cat ~/plan")).stdout).toBe("idea");
});

test("a slot that is made afresh for another job leaves its home in a record", async ({ world }) => {
  install(world);
  world.config("[pool]\nmax-trees = 1");
  await world.rimz("agents", "claude", "echo idea > ~/plan; echo x > draft", "-p", "--pool", "--isolation", "sandbox");
  await world.sh("rm $TREES/pool-1/draft; rimz pool get; rimz worktree restore pool-1 --as t");
  expect((await headless(world, "cat ~/plan")).stdout).toBe("idea");
});

// A sweep removes several trees at once.
import { expect, test } from "../support/test.ts";
import { intercept, onceAt, signalRimz } from "./intercept.ts";

const names = (rows) => rows.map(({ name }) => name);

test("two trees that have only landed on each other do not both go", async ({ world }) => {
  await world.sh(`git branch b; rimz worktree new a --base b; commit $TREES/a work 1
    git branch -qD b; rimz worktree new b --base a`);
  const { worktrees } = await world.json("worktree", "list");
  expect(worktrees.map(({ proof }) => proof.target)).toEqual(["b", "a"]);

  const { removed, kept } = await world.json("worktree", "sweep");
  expect([names(removed), names(kept)]).toEqual([["a"], ["b"]]);
  expect(await world.sh("git show b:work")).toBe("1");
});

test("an interrupt starts no more removals, and leaves every tree whole or restorable", async ({ world }) => {
  await world.sh("for t in a b c d e f g h i j; do rimz worktree new $t; done");
  const { signal } = await intercept(world, onceAt("tar*", signalRimz("INT")))(["worktree", "sweep"]);
  expect(signal).toBe("SIGINT");
  expect(await world.sh("ls -A $REPO/.git/rimz/removing; ls -A $TREES | grep removing || true")).toBe("");
  const { worktrees } = await world.json("worktree", "list");
  const { restorable } = await world.json("worktree", "restore");
  expect(names(worktrees)).toContain("j");
  expect([...names(worktrees), ...names(restorable)].map(String).sort().join("")).toBe("abcdefghij");
});

test("the user's hooks run one at a time", async ({ world }) => {
  world.config(`[agents.worktree.hooks]
removed = 'mkdir "$HOME/busy" && echo "$RIMZ_WORKTREE_NAME" >> "$HOME/ran" && git status && rmdir "$HOME/busy"'`);
  await world.sh("for t in a b c d; do rimz worktree new $t; done; rimz worktree sweep");
  expect(world.read("home/ran")).toBe("a\nb\nc\nd\n");
});

test("a link in a regenerable folder goes, and what it leads to stays", async ({ world }) => {
  await world.sh(`rimz worktree new t; put $ROOT/store/lib/index.js kept; put $TREES/t/node_modules/own/lib/a.js x
    ln -s $ROOT/store $TREES/t/node_modules/linked; rimz worktree sweep`);
  expect([await world.sh("ls -A $TREES"), world.read("store/lib/index.js")]).toEqual(["", "kept\n"]);
});

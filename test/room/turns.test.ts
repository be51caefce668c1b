import { expect, test } from "../support/test.ts";

/** Runs its prompt, and then each line, as a shell command. */
const WORKER = `state() { printf '\\033]7501;state=%s\\033\\\\' "$1"; }
  turn() { state working; eval "$1"; state done; }
  case "\${*: -1}" in rm*) turn "\${*: -1}" ;; *) state idle ;; esac
  echo ready; while IFS= read -r line; do turn "$line"; done`;

const historyOf = async (world) =>
  (await world.json("worktree", "history", "t")).checkpoints.map(({ label, agent, prompt, change }) => [
    label,
    agent,
    prompt,
    change.files,
  ]);

test("each turn lies between two checkpoints, however it was begun", async ({ world }) => {
  world.script("claude", WORKER);
  await world.sh("rimz worktree new t; echo mine > $TREES/t/mine; rimz agents claude -w t --detach 'rm mine'");
  await expect
    .poll(() => historyOf(world))
    .toEqual([
      ["after a turn", "claude", "rm mine", 1],
      ["before a turn", "claude", "rm mine", 1],
    ]);

  await world.sh("rimz worktree rewind t; rimz message '@claude#t' --wait 'git clean -qfd; rm a.txt'");
  expect((await historyOf(world))[0]).toEqual(["after a turn", "claude", "git clean -qfd; rm a.txt", 2]);
  await world.sh("rimz worktree rewind t; cd $TREES/t; test -f mine; test -f a.txt");

  // A look in the middle of a turn does not split it.
  const typed = "touch one; until [ -e $ROOT/go ]; do sleep 0.1; done; touch two";
  await world.sh("rimz message '@claude#t' --wait true");
  await world.rimz("message", "@claude#t", typed);
  await expect.poll(() => world.exists(world.tree("t", "one"))).toBe(true);
  expect(await world.failure("worktree", "rewind", "t")).toMatchObject({
    exitCode: 5,
    message: expect.stringContaining("@claude#t is working"),
  });
  await world.sh("rimz review approve t; touch $ROOT/go");
  await expect.poll(async () => (await historyOf(world))[0]).toEqual(["after a turn", "claude", typed, 2]);

  await world.sh("rimz pane send '@claude#t' --enter 'echo typed > three'");
  await expect.poll(async () => (await historyOf(world))[0][2]).toBe("echo typed > three");
});

test("a message waits for a slow checkpoint, and goes without one that fails", async ({ world }) => {
  world.script("claude", WORKER);
  await world.sh(`commit . .gitattributes '*.slow filter=slow'; git config filter.slow.required true
    git config filter.slow.clean "touch $ROOT/begun; until [ -e $ROOT/go ]; do sleep 0.1; done; cat"
    rimz agents claude -w t --detach; rimz message '@claude#t' --wait true; echo work > $TREES/t/a.slow`);
  expect((await world.rimz("message", "@claude#t", "rm a.slow")).stdout).toMatch(/queued .* waits for a checkpoint/);
  expect([world.exists("begun"), world.exists(world.tree("t", "a.slow"))]).toEqual([true, true]);
  await world.sh(
    "touch $ROOT/go; rimz message '@claude#t' --wait true; test ! -e $TREES/t/a.slow; rimz worktree rewind t",
  );
  expect(world.read(world.tree("t", "a.slow"))).toBe("work\n");
  await world.sh(
    "git config filter.slow.clean false; rimz message '@claude#t' --wait 'touch done'; test -e $TREES/t/done",
  );
});

test("an agent that reports nothing, and one with no pane, get checkpoints too", async ({ world }) => {
  world.script("codex", 'echo ready; while IFS= read -r line; do eval "$line"; done');
  world.script("claude", "rm b.txt");
  await world.sh(`rimz agents codex -w t --detach; rimz message '@codex#t' --wait 'rm a.txt'
    rimz agents claude -p -w t 'tidy up'`);
  expect((await historyOf(world)).slice(0, 2)).toEqual([
    ["after a turn", "claude", "tidy up", 1],
    ["after a turn", "codex", "rm a.txt", 1],
  ]);
});

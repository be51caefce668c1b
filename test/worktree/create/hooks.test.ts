import { processTable } from "../../../src/base/process-table/index.ts";
import { expect, test } from "../../support/test.ts";

const hooks = (world, settings) =>
  world.config(
    ["[agents.worktree.hooks]", ...Object.entries(settings).map(([key, value]) => `${key} = '''${value}'''`)].join(
      "\n",
    ),
  );
const leftovers = (world) =>
  world.sh(
    "git for-each-ref --format='%(refname)' refs/heads; git worktree list --porcelain | grep -c ^worktree; ls -A $TREES",
  );

test("created runs once, in the seeded tree, with the tree's variables and no input", async ({ world }) => {
  hooks(world, {
    created:
      'cat .env - >> $ROOT/log; echo "$PWD $RIMZ_HOOK_EVENT $RIMZ_WORKTREE_NAME $RIMZ_WORKTREE_BRANCH $RIMZ_PORT ${GIT_DIR-none}" >> $ROOT/log; echo noise',
  });
  const receipt = await world.sh(
    "echo seeded > .env; commit . .worktreeinclude .env; echo typed | GIT_DIR=/nowhere RIMZ_WORKTREE_NAME=old rimz worktree new a/b 2>&1",
  );
  expect(world.read("log")).toBe(
    `seeded\n${world.tree("a-b")} worktree.created a-b a/b ${(await world.row("a-b")).port} none\n`,
  );
  expect(receipt).toContain("hook   : worktree.created ran");
  expect(receipt).not.toContain("noise");
});

test("a failing hook rolls back, runs removed, and shows the end of its output", async ({ world }) => {
  hooks(world, { created: "seq 100000; echo broke >&2; exit 3", removed: "touch $ROOT/removed" });
  const { code, message, hint } = await world.failure("worktree", "new", "t");
  expect(code).toBe("HOOK_FAILED");
  expect(message).toMatch(
    /^worktree.created hook failed: exit status: 3\n {2}stdout:\n[^]{0,400}100000\n {2}stderr:\n {2}broke\n {2}tree removed; fix agents.worktree.hooks.created$/,
  );
  expect(hint).toContain("rimz config get agents.worktree.hooks.created");
  expect(await leftovers(world)).toBe("refs/heads/main\n1");
  expect(world.exists("removed")).toBe(true);
});

test("a rollback keeps a branch that was there before", async ({ world }) => {
  hooks(world, { created: "false" });
  await world.sh("git branch old");
  await world.failure("worktree", "new", "--checkout", "old");
  expect(await leftovers(world)).toBe("refs/heads/main\nrefs/heads/old\n1");
});

test("the timeout kills the whole group, even when only a background process is left", async ({ world }) => {
  hooks(world, { created: "sleep 1000 & echo $! > $ROOT/pid", timeout: "2s" });
  expect((await world.failure("worktree", "new", "t")).message).toContain("timed out after 2s");
  await expect.poll(() => processTable.one(Number(world.read("pid")))).toBeUndefined();
  expect(world.exists(world.tree("t"))).toBe(false);
});

test("removed runs from the root, between the folder and the branch, and may fail", async ({ world }) => {
  hooks(world, {
    removed: 'test ! -e "$RIMZ_WORKTREE_PATH" && git rev-parse -q --verify refs/heads/t && pwd > $ROOT/log; exit 9',
  });
  await world.sh("rimz worktree new t; rimz worktree sweep --dry-run");
  expect(world.exists("log")).toBe(false);
  expect(await world.rimz("worktree", "remove", "t")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("worktree.removed hook failed: exit status: 9"),
  });
  expect(world.read("log")).toBe(`${world.repo}\n`);
  expect(await leftovers(world)).toBe("refs/heads/main\n1");
});

test("a long hook shows progress; Ctrl-C ends it, and the next creation finishes the tree", async ({ world }) => {
  hooks(world, {
    created: "if [ -e $ROOT/pid ]; then touch $ROOT/finished; else echo $$ > $ROOT/pid; exec sleep 1000; fi",
  });
  const window = await world.window("rimz worktree new t");
  await window.sees("running the created hook for t");
  await expect.poll(() => world.read("pid")).toBeTruthy();
  await window.press("C-c");
  await expect.poll(() => processTable.one(Number(world.read("pid")))).toBeUndefined();
  await expect.poll(async () => (await world.row("t")).keepReasons).toEqual(["incomplete"]);
  world.write(world.tree("t/notes"), "mine");
  await world.json("worktree", "new", "t");
  expect([world.exists("finished"), world.read(world.tree("t/notes"))]).toEqual([true, "mine"]);
});

test("a rollback saves what was staged in the tree, and says so", async ({ world }) => {
  hooks(world, { created: "echo x > new; git add new; exit 1" });
  expect((await world.rimz("worktree", "new", "t")).stderr).toContain("what t held is saved");
  await world.sh("rm ~/.rimz/config.toml; rimz worktree restore t");
  expect(await world.sh("git -C $TREES/t status --porcelain")).toBe("A  new");
});

test("remove refuses a tree whose hook is still running, instead of waiting to take it", async ({ world }) => {
  hooks(world, { created: "touch $ROOT/started; until [ -e $ROOT/go ]; do sleep 0.1; done" });
  const creation = world.rimz("worktree", "new", "t");
  await expect.poll(() => world.exists("started")).toBe(true);
  expect((await world.failure("worktree", "remove", "t")).message).toContain("is still being created");
  world.write("go", "");
  expect((await creation).exitCode).toBe(0);
});

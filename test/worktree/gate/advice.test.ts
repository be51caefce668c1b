import { expect, test } from "../../support/test.ts";

const fixOf = async (world, name) => (await world.json("worktree", "why", name)).keeps[0].fix;
const commandIn = (text) => /`(.*)`/.exec(text)[1];

test("why gives the push for work that is merged here, and the rebase for a conflict", async ({ world }) => {
  await world.sh(`publish; rimz worktree new t --base fresh; change $TREES/t a.txt 5 one
    rimz worktree new u; change $TREES/u a.txt 5 two; squash t`);
  expect(commandIn(await fixOf(world, "u"))).toBe(`git -C ${world.tree("u")} rebase main`);
  // Only a replay meets the conflict of a commit that a later one undoes.
  await world.sh(`change $TREES/u a.txt 5 5; commit $TREES/u c.txt c; rimz config set check.command true`);
  expect(await fixOf(world, "u")).toContain("rimz land u");
  await world.rimz("check", "u");
  expect(await fixOf(world, "u")).toContain("rebase main");
  await world.sh(commandIn(await fixOf(world, "t")));
  expect((await world.row("t")).state).toBe("landed");

  expect(await world.sh("git reset -q --hard HEAD~; rimz worktree new v")).toContain(
    "main is 1 commit behind origin/main",
  );
});

test("the removing hook runs only in a tree that may go, and what it leaves keeps the tree", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\nremoving = 'echo $RIMZ_HOOK_EVENT $PWD >> $ROOT/log; sh $ROOT/hook.sh'`);
  await world.sh(
    "rimz worktree new t; put $TREES/t/draft x; rimz worktree sweep; rm $TREES/t/draft; rimz worktree sweep --dry-run",
  );
  expect(world.read("log")).toBeUndefined();
  world.script("hook", "echo no backup; exit 1");
  expect((await world.rimz("worktree", "sweep")).stderr).toContain("no backup");
  world.script("hook", "touch dump.sql");
  expect((await world.failure("worktree", "remove", "t")).message).toContain("dump.sql");
  world.script("hook", "touch late; exit 1");
  expect((await world.json("worktree", "remove", "t", "--force")).removed[0].saved).toEqual(["dump.sql", "late"]);
  expect(world.read("log")).toBe(`worktree.removing ${world.tree("t")}\n`.repeat(3));
});

import { expect, test } from "../support/test.ts";
import { intercept, onceAt, signalRimz } from "../worktree/intercept.ts";
import { project, reportingAgent } from "./project.ts";

test("a stack is rebased in order, unrelated edits stay, and a conflict or a working agent changes nothing", async ({
  world,
}) => {
  const { sh, answer, subjects, tip } = project(world);
  reportingAgent(world, "working");
  await sh(`tree a; change $TREES/a a.txt 5 one; change $TREES/a a.txt 5 two; tree b b --base a; put $TREES/b/b edited
            tree c; change $TREES/c b.txt 5 mine; tree busy; rimz agents claude -w busy --detach
            tree edited; put $TREES/edited/b.txt mine; change $REPO b.txt 5 theirs`);
  const before = await Promise.all(["c", "busy", "edited"].map(tip));
  const { exitCode, trees } = await answer("worktree", "update", "b", "a", "c", "busy", "edited");
  expect([exitCode, ...trees.map(({ name, outcome }) => `${name}:${outcome}`)]).toEqual([
    5,
    "a:updated",
    "b:updated",
    "c:conflict",
    "busy:skipped",
    "edited:skipped",
  ]);
  expect(await subjects("main..b")).toEqual(["write a", "write a.txt", "write a.txt", "write b"]);
  expect(await world.sh("git merge-base --is-ancestor a b; cat $TREES/b/b $TREES/edited/b.txt")).toBe("edited\nmine");
  expect(await Promise.all(["c", "busy", "edited"].map(tip))).toEqual(before);
  expect((await answer("worktree", "update", "a")).trees[0].outcome).toBe("current");
});

test("a tree whose parent was squashed and reclaimed keeps only its own commits", async ({ world }) => {
  const { sh, subjects } = project(world);
  await sh(`tree a; change $TREES/a a.txt 5 one; tree b b --base a; rimz land a --yes --squash
            change $REPO a.txt 5 later; cd $TREES/b; rimz worktree update`);
  expect(await subjects("main..b")).toEqual(["write b"]);
});

test("--all leaves out a tree whose work has landed, but not a new one or one that is edited again", async ({
  world,
}) => {
  const { sh, answer } = project(world);
  await sh(`tree done; tree again; rimz worktree new new; rimz land done again --yes --keep
            put $TREES/again/more 1; commit $REPO later 1`);
  const { exitCode, trees } = await answer("worktree", "update", "--all");
  expect([exitCode, ...trees.map(({ name }) => name)]).toEqual([0, "again", "new"]);
  expect(await world.row("done")).toMatchObject({ state: "landed", empty: false });
});

test.for(["before", "after"])("a kill %s its checkout leaves a clean tree", async (when, { world }) => {
  const { sh, subjects } = project(world);
  await sh("tree t; commit $REPO later 1");
  await intercept(
    world,
    onceAt("*checkout\\ --quiet*", `${signalRimz("KILL")}; exit 1`),
    when,
  )(["worktree", "update", "t"]);
  await sh('rimz worktree update t; test -z "$(git -C $TREES/t status --porcelain)"');
  expect(await subjects("t")).toEqual(["start", "write later", "write t"]);
});

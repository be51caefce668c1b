import { expect, test } from "../../support/test.ts";
import { intercept, onceAt } from "../intercept.ts";

const branches = (world) => world.sh("git branch --format='%(refname:short)'");

test.for(["worktree sweep", "worktree remove t --force"])(
  "`%s` deletes the branch that rimz made, and not one that was there before",
  async (command, { world }) => {
    await world.sh(`publish; git branch release; git push -q origin main:theirs
      for branch in release theirs; do rimz worktree new t --checkout $branch; rimz ${command}; done`);
    expect(await branches(world)).toBe("main\nrelease");
    expect(await world.sh("git config --get-regexp '^branch.theirs' || true")).toBe("");
  },
);

test("a branch that moves at the last moment stays", async ({ world }) => {
  await world.sh("rimz worktree new t; git switch -qc side; commit . late 1; git switch -q main");
  const move = onceAt('*"update-ref"*"-d refs/heads/t"*', "git -C $ROOT/app update-ref refs/heads/t side");
  const { stdout } = await intercept(world, move, "before")(["worktree", "remove", "t"]);
  expect(stdout).toContain("branch kept: it has moved since it was checked");
  expect(await world.sh("git log -1 --format=%s t")).toBe("write late");
});

test("names that differ only in where their slashes are do not share a tree", async ({ world }) => {
  await world.sh("rimz worktree new api/v2-auth; rimz worktree new web/v2-auth --branch other");
  for (const name of ["api-v2/auth", "web-v2/auth"]) {
    expect((await world.failure("worktree", "remove", name)).code).toBe("NOT_FOUND");
    expect((await world.failure("agents", "claude", "go", "-p", "-w", name)).code).toBe("NAME_TAKEN");
  }
  await world.sh("rimz worktree remove api-v2-auth web/v2-auth");
  expect((await world.failure("worktree", "restore", "api-v2/auth")).code).toBe("NOT_FOUND");
  expect((await world.json("worktree", "restore", "api/v2-auth")).name).toBe("api-v2-auth");
});

test.for([
  ["a rebase", "change . a.txt 1 mine; change $REPO a.txt 1 theirs; git rebase main"],
  ["a rebase of patches", "change . a.txt 1 mine; change $REPO a.txt 1 theirs; git rebase --apply main"],
  ["a bisect", "change . a.txt 1 mine; git bisect start; git checkout -q --detach main"],
])("%s that stands on the trunk does not make the work read as landed", async ([, script], { world }) => {
  await world.sh(
    `rimz worktree new t; cd $TREES/t; ${script} || true; test $(git rev-parse HEAD) = $(git rev-parse main)`,
  );
  expect(await world.row("t")).toMatchObject({ state: "unlanded", empty: false, ahead: 1 });
});

test("the commits of the reflog and of a paused cherry-pick outlast a removal and git's gc", async ({ world }) => {
  await world.sh(`rimz worktree new t; cd $TREES/t; commit . lost 1; git rev-parse HEAD > $ROOT/lost; git reset -q --hard main
    git cherry-pick HEAD 2> /dev/null || git rev-parse --verify CHERRY_PICK_HEAD`);
  expect((await world.row("t")).keepReasons).toEqual(["operation"]);
  await world.sh("rimz worktree remove t --force; git gc -q --prune=now; rimz worktree restore t");
  expect(await world.sh("git log -1 --format=%s $(cat $ROOT/lost)")).toBe("write lost");
  expect((await world.row("t")).keepReasons).toEqual(["operation"]);
});

test("a forced return ends a bisect, with its refs", async ({ world }) => {
  await world.sh(`cd $(rimz pool get); for n in 1 2 3; do commit . n $n; done; git bisect start HEAD HEAD~3
    cd $REPO; rimz pool return pool-1 --force`);
  expect(await world.sh("git -C $TREES/pool-1 for-each-ref refs/bisect")).toBe("");
  expect((await world.row("pool-1")).keepReasons).toEqual([]);
});

// The lines that rimz adds to the one info/exclude that all checkouts share.
import { expect, test } from "../support/test.ts";

const EXCLUDE = "app/.git/info/exclude";
const TEAM =
  '[agents.teams.duo]\nscratch-files = ["/notes/", "*.plan"]\nroles = [{ role = "lead", agent = "claude" }]\n';

test("a link's line hides no real folder, and goes with the last tree that needs it", async ({ world }) => {
  await world.sh("printf 'mine' >> .git/info/exclude; put models/new.py code; commit . .worktreelink models");
  const before = world.read(EXCLUDE);
  await world.sh("rimz worktree new a; rimz worktree new b; rimz worktree remove a");
  expect(await world.sh("git -C $TREES/b status -s; git status -s")).toBe("?? models/");
  await world.sh("rimz worktree remove b");
  expect(world.read(EXCLUDE)).toBe(before);

  await world.sh("rimz worktree restore b");
  expect(await world.sh("test -L $TREES/b/models; git -C $TREES/b status -s")).toBe("");
  await world.sh("git worktree remove --force $TREES/b; rimz gc");
  expect(world.read(EXCLUDE)).toBe(before);
});

test("a linked folder that the user ignores everywhere stays ignored", async ({ world }) => {
  await world.sh(
    `put ~/.config/git/ignore keys/; put keys/id secret; commit . .worktreelink keys; rimz worktree new a`,
  );
  expect(await world.sh("git status -s; git -C $TREES/a status -s")).toBe("");
});

test("a team's scratch files make no other tree look clean", async ({ world }) => {
  world.config(TEAM);
  const before = world.read(EXCLUDE);
  await world.sh(`rimz teams duo -w team --detach; rimz server stop; for t in folder file ignored; do rimz worktree new $t; done
    for t in team folder; do put $TREES/$t/notes/idea.md idea; done; put $TREES/file/src/b.plan plan
    put $TREES/ignored/cache/c.plan plan; mkdir $TREES/ignored/notes`);
  const { removed, kept } = await world.json("worktree", "sweep");
  expect(removed.map(({ name }) => name).sort()).toEqual(["ignored", "team"]);
  expect(kept.map(({ keepReasons }) => keepReasons)).toEqual([["dirty"], ["dirty"]]);
  expect(world.read(EXCLUDE)).toBe(before);
});

test("a team outside any tree hides nothing, and a slot's next user is not of the team", async ({ world }) => {
  world.config(TEAM);
  const before = world.read(EXCLUDE);
  await world.sh("rimz teams duo --detach");
  expect(world.read(EXCLUDE)).toBe(before);
  await world.sh("rimz teams duo --pool --detach; rimz server stop");
  expect(world.read(EXCLUDE)).toContain("/notes/");
  await world.sh("put $TREES/pool-1/notes/a team");
  expect(await world.sh(`cd "$(rimz pool get)"; put notes/b mine; git status -s -uall`)).toBe("?? notes/b");
  expect(world.read(EXCLUDE)).toBe(before);
});

test("a seed is ignored on a branch from before it was", async ({ world }) => {
  await world.sh(`git switch -qc old; commit . .gitignore cache/; git switch -q main
    put .env secret; commit . .worktreeinclude .env; rimz worktree new --checkout old`);
  expect(await world.sh("cd $TREES/old; cat .env; git status -s")).toBe("secret");
});

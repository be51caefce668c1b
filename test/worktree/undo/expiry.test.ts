import { expect, test } from "../../support/test.ts";

/** The records that are left after a gc a month from now. */
async function leftNextMonth(world) {
  world.write("later.cjs", "const now = Date.now; Date.now = () => now() + 31 * 86_400_000;");
  await world.sh("NODE_OPTIONS='--require '$ROOT/later.cjs rimz gc");
  return (await world.json("worktree", "restore")).restorable;
}

test.for([
  ["a sweep", "rimz worktree sweep", 1],
  ["a park", "rimz worktree park t", 1],
  ["the end of a run", "rimz agents claude go -p -w t", 1],
  ["a removal by name", "rimz worktree remove t", 0],
])("the only copy of a file expires only if its removal was asked for: %s", async ([, removal, left], { world }) => {
  await world.sh(`rimz worktree new t; put $TREES/t/local/results 42; ${removal}; test ! -e $TREES/t`);
  expect(await leftNextMonth(world)).toMatchObject(left ? [{ saved: ["local/results"], expiresAt: null }] : []);
});

test("a record of seeds alone expires, unless the main checkout has lost one", async ({ world }) => {
  await world.sh(`commit . .worktreeinclude '.env*'; put .env 1; rimz worktree new one
    put .env.lost 2; rimz worktree new two; rimz worktree sweep; rm .env.lost; put .env changed`);
  expect(await leftNextMonth(world)).toMatchObject([{ name: "two", saved: [] }]);
  expect(await world.sh("rimz worktree restore two > /dev/null; cd $TREES/two; cat .env .env.lost")).toBe("1\n2");
});

test("doctor shows what such records take, and forget clears them when told twice", async ({ world }) => {
  await world.sh(`for name in t u; do rimz worktree new $name; mkdir $TREES/$name/local
    head -c 1000000 /dev/zero > $TREES/$name/local/results; done; rimz worktree sweep`);
  expect((await world.rimz("doctor")).stdout).toMatch(/undo +2\.\d MB in 2 restore records .*rimz worktree forget/);

  expect(await world.failure("worktree", "forget", "t")).toMatchObject({
    code: "NEEDS_CONFIRMATION",
    message: expect.stringContaining("local/results"),
  });
  expect((await world.failure("worktree", "forget", "t", "typo", "--yes")).code).toBe("NOT_FOUND");
  expect((await world.json("worktree", "forget", "t", "--yes")).forgotten).toEqual([expect.stringMatching(/-t$/)]);
  expect((await world.json("worktree", "restore")).restorable).toMatchObject([{ name: "u" }]);
  await world.json("worktree", "forget", "--all", "--yes");
  expect(await world.sh("ls .git/rimz/removed; git for-each-ref refs/rimz")).toBe("");
});

import { expect, test } from "../../support/test.ts";

test("reseeding replaces only copies that are as rimz made them, also after a restore", async ({ world }) => {
  await world.sh(`for file in .env .env.edited .env.tracked .env.deleted local/key; do put $file old; done
    commit . .worktreeinclude $'.env*\nlocal/'; rimz worktree new t; rimz worktree remove t; rimz worktree restore t
    for file in .env* .env.new local/key; do put $file new; done
    cd $TREES/t; put .env.edited mine; git add -f .env.tracked; rm .env.deleted; mv local $ROOT/outside; ln -s $ROOT/outside local`);
  expect(await world.json("worktree", "reseed", "t")).toMatchObject({
    added: [".env.deleted", ".env.new"],
    updated: [".env"],
    kept: [".env.edited", ".env.tracked", "local/key"],
  });
  expect(await world.sh("put .env newer; cd $TREES/t; rimz worktree reseed > /dev/null; cat .env* local/key")).toBe(
    "newer\nnew\nmine\nnew\nold\nold",
  );
});

test("--include-file holds for a tree's life, and for one job in a slot", async ({ world }) => {
  world.config('[agents.worktree.hooks]\ncreated = "test ! -e .env || echo PORT=1 >> .env"');
  world.write("list", "\ufeff.env.ci\r\n");
  await world.sh("put .env A; put .env.ci B; commit . .worktreeinclude .env");
  const seeds = (script) => world.sh(`cd "$(${script})"; ls -d .env*`);
  expect(await world.sh("rimz worktree new t --include-file $ROOT/list")).toContain("1 file from --include-file");
  expect(await seeds("rimz worktree reseed t > /dev/null; rimz worktree path t")).toBe(".env.ci");
  expect((await world.failure("worktree", "new", "u", "--include-file", "absent")).code).toBe("USAGE");

  expect(await seeds("rimz pool get --holder a")).toBe(".env");
  expect((await world.failure("pool", "return", "1", "--if-lease-holder", "b")).code).toBe("LEASE_MISMATCH");
  expect((await world.json("pool", "return", "--all", "--if-lease-holder", "b")).returned).toEqual([]);
  await world.sh("rimz pool return 1 --if-lease-holder a");
  expect(await world.sh("rimz run --include-file $ROOT/list -- sh -c 'ls -d .env*'")).toBe(".env.ci");
  expect(await seeds("rimz pool get")).toBe(".env");
});

test("an env file that no tree gets is pointed out, with a command that mends it", async ({ world }) => {
  await world.sh("put .env A; commit . web/index.js x; put web/.env.local B; put node_modules/x/.env C");
  const note = "new trees do not get .env, web/.env.local";
  expect(await world.sh("rimz worktree new t")).toContain(note);
  expect(await world.sh("rimz agents claude -w u --detach")).toContain(note);
  const { detail, fix } = (await world.json("doctor")).checks.find(({ name }) => name === "seeds");
  expect(detail).toContain(note);
  await world.sh(fix);
  expect((await world.json("worktree", "reseed", "t")).added).toEqual([".env", "web/.env.local"]);
  expect(await world.sh("rimz worktree new v")).not.toContain("note");
});

test("a copy stays if the main checkout's file can no longer be copied", async ({ world }) => {
  await world.sh(`put .git/info/exclude .env; put .worktreeinclude .env; put .env old; rimz worktree new t
    put ~/vault new; ln -sf ~/vault .env`);
  expect(await world.json("worktree", "reseed", "t")).toMatchObject({ updated: [], kept: [".env"] });
  expect(world.read(world.tree("t", ".env"))).toBe("old\n");
});

test("an unfinished tree is not reseeded, its path has a warning, and nothing runs among half its files", async ({
  world,
}) => {
  world.config('[agents.worktree.hooks]\ncreated = "kill -9 $PPID"');
  await world.rimz("worktree", "new", "t");
  expect(await world.failure("worktree", "reseed", "t")).toMatchObject({ code: "TREE_KEPT" });
  expect(await world.rimz("worktree", "path", "t")).toMatchObject({
    stdout: world.tree("t"),
    stderr: expect.stringContaining("finish it with `rimz worktree new t`"),
  });
  expect((await world.rimz("run", "-w", "t", "--", "true")).exitCode).toBe(0);
  await world.sh("sed -i.old s/preparing/building/ $(grep -l preparing .git/worktrees/t/*.json)");
  expect(await world.failure("run", "-w", "t", "--", "true")).toMatchObject({ code: "TREE_KEPT" });
});

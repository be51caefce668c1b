import { expect, test } from "../support/test.ts";

const adopt = async (world, ...args) => (await world.json("worktree", "adopt", ...args)).worktrees;

test("trees are adopted as they are, under names that are valid and free", async ({ world }) => {
  await world.sh(`rimz worktree new taken; git switch -qc elsewhere
    git worktree add -qb work "$ROOT/my work" main; change "$ROOT/my work" a.txt 5 one; put "$ROOT/my work/notes" x
    git worktree add -qb fix/b $ROOT/x/taken main; git worktree lock $ROOT/x/taken
    git worktree add -q --detach $ROOT/1a2b/app main; change $ROOT/1a2b/app b.txt 5 one
    git worktree add -qb merged $ROOT/merged main; commit $ROOT/merged c.txt c; git branch -f main merged
    git worktree add -qb gone $ROOT/gone; rm -r $ROOT/gone`);
  expect((await world.rimz("worktree", "list")).stdout).toContain("4 worktrees that rimz did not make");

  const rows = Object.fromEntries((await adopt(world, "--all")).map((row) => [row.name, row]));
  expect(rows).toMatchObject({
    "my-work": { branch: "work", target: "main", ahead: 1, keepReasons: ["dirty", "unlanded"] },
    "fix-b": { empty: true, keepReasons: ["locked"] },
    "1a2b": { branch: null, keepReasons: ["unlanded"] },
    merged: { state: "landed", empty: false, removable: true },
  });
  expect(new Set(Object.values(rows).map(({ port }) => port)).size).toBe(4);
  expect(await adopt(world, "../merged")).toMatchObject([{ name: "merged", adopted: false }]);
  const { stdout } = await world.rimz("worktree", "list");
  expect(stdout).toMatch(/^5 trees · /);
  expect(stdout).toMatch(/fix-b +fix\/b +empty · locked/);
  expect(stdout).not.toContain("did not make");
});

test("what cannot be adopted is refused before anything is", async ({ world }) => {
  await world.sh(`rimz worktree new t; git worktree add -qb good $ROOT/good
    git worktree add -qb gone $ROOT/gone; rm -r $ROOT/gone
    git worktree add -qb moved $ROOT/before; mv $ROOT/before $ROOT/after
    git clone -q . $ROOT/clone; git -C $ROOT/clone worktree add -q $ROOT/theirs`);
  const refusals = {
    ".": "is the main checkout",
    "../gone": "git worktree prune",
    "../after": "git worktree repair",
    "../theirs": "another repository",
    "../nothing": "no worktree",
    "--base=nothing": "no branch",
    "--name=t": "is taken",
  };
  for (const [word, text] of Object.entries(refusals)) {
    const { message, hint } = await world.failure("worktree", "adopt", "../good", word);
    expect(`${message} ${hint}`).toContain(text);
  }
  expect((await world.json("worktree", "list")).worktrees).toHaveLength(1);
});

test("an adopted tree leaves its branch behind, and comes back where it stood", async ({ world }) => {
  await world.sh(`git worktree add -qb old src/old; change src/old a.txt 5 one; put src/old/.env A; put src/mine x
    rimz worktree adopt src/old; rimz worktree remove old --force; test ! -e src/old; git rev-parse refs/heads/old
    rimz worktree restore old`);
  expect(world.read("app/src/old/.env")).toBe("A\n");
  expect(await world.sh("git status --porcelain -uall")).toBe("?? src/mine");
  await world.sh("squash old; rimz worktree sweep; test ! -e src/old; git rev-parse refs/heads/old");
});

test("a tree on a stranger's branch stays a stranger's", async ({ world }) => {
  await world.sh(`put .env A; commit . .worktreeinclude .env; git worktree add -q --detach $ROOT/pr
    git -C $ROOT/pr switch -qc theirs; git config branch.theirs.rimz-stranger 7; rimz worktree adopt $ROOT/pr
    git -C $ROOT/pr switch -q --detach`);
  for (const words of [
    ["reseed", "pr"],
    ["try", "pr"],
    ["new", "u", "--base", "pr"],
  ])
    expect((await world.failure("worktree", ...words)).code).toBe("NEEDS_CONFIRMATION");
});

test("the receipt names the seeds that an adopted tree lacks", async ({ world }) => {
  await world.sh(`put .git/info/exclude '.env*'; put .worktreeinclude '.env*'; put .env a; put .env.test b
    for name in some all; do git worktree add -q $ROOT/$name; cp .env $ROOT/$name; done; cp .env.test $ROOT/all`);
  const { stdout } = await world.rimz("worktree", "adopt", "--all");
  expect(stdout.match(/next +:.*/g)).toEqual(["next   : `rimz worktree reseed some` gives it .env.test"]);
});

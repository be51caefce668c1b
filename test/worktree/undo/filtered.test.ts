// A clean filter hides a notebook's output from git.
import { expect, test } from "../../support/test.ts";

const FILTER = `git config filter.strip.clean 'grep -v OUTPUT'; commit . .gitattributes 'book filter=strip'; commit . book code`;
const addOutput = (tree) => `echo OUTPUT >> $TREES/${tree}/book; git -C $TREES/${tree} add book`;

test("a reset saves the output that the new base overwrites, and only that", async ({ world }) => {
  await world.sh(`${FILTER}; rimz pool get; commit . book plain; rimz pool return pool-1`);
  expect((await world.failure("worktree", "restore", "pool-1")).code).toBe("NOT_FOUND");
  await world.sh(`rimz pool get; ${addOutput("pool-1")}; commit . book newer; rimz pool return pool-1
    rimz worktree restore pool-1 --as back`);
  expect(world.read(world.tree("back", "book"))).toBe("plain\nOUTPUT\n");
});

test("a parked tree with output does not follow its branch, and one without does", async ({ world }) => {
  await world.sh(`${FILTER}; for t in output plain; do rimz worktree new $t; done; ${addOutput("output")}
    for t in output plain; do rimz worktree park $t; done; change . a.txt 1 newer; git branch -f output; git branch -f plain
    rimz worktree restore plain`);
  expect((await world.failure("worktree", "restore", "output")).hint).toContain("--as output-old");
  await world.json("worktree", "restore", "output", "--as", "old");
  expect(world.read(world.tree("old", "book"))).toBe("code\nOUTPUT\n");
});

import { expect, test } from "../support/test.ts";
import { FIX, swarm } from "../swarm/swarms.ts";

const TWO_TREES = "rimz worktree new t; change $TREES/t a.txt 5 one; rimz worktree new u; change $TREES/u b.txt 5 two";

const baseOf = async (world, name) => (await world.json("worktree", "new", name)).base.ref;

test("the branch that was left stays the main checkout's, also after a second try", async ({ world }) => {
  await world.sh(`git branch -m develop; ${TWO_TREES}; put notes mine; put $TREES/t/draft x`);
  expect(await world.json("worktree", "try", "t")).toMatchObject({ left: "develop", uncommitted: ["draft"] });
  await world.sh("grep -qx one a.txt; rimz worktree try u; grep -qx two b.txt; ! grep -qx one a.txt");
  expect(await baseOf(world, "v")).toBe("develop");
  expect(await world.row("u")).toMatchObject({ state: "unlanded", target: "develop" });
  expect((await world.rimz("worktree", "list")).stdout).toContain("is trying u, and has left develop");
  expect((await world.failure("trust", "--yes")).message).toContain("is trying u");
  expect((await world.failure("worktree", "new", "--checkout", "develop")).code).toBe("BRANCH_IN_USE");

  await world.sh("rimz worktree try --back");
  expect(await world.sh("git status --porcelain --branch")).toBe("## develop\n?? notes");
  expect(await world.json("worktree", "try", "--back")).toMatchObject({ name: null });
});

test("neither step loses an edit, an ignored file or a commit", async ({ world }) => {
  await world.sh(`${TWO_TREES}; put $TREES/u/.env theirs; git -C $TREES/u add -f .env; git -C $TREES/u commit -qm env
    put .env mine; echo edit >> b.txt`);
  expect((await world.failure("worktree", "try", "t")).code).toBe("DIRTY");
  await world.sh("git commit -qam edit");
  expect((await world.failure("worktree", "try", "u")).message).toContain(".env");
  expect(await world.json("worktree", "try", "--back")).toMatchObject({ name: null });

  await world.sh("rimz worktree try t; commit . first x");
  const first = await world.json("worktree", "try", "t");
  await world.sh("echo edit >> a.txt");
  expect((await world.failure("worktree", "try", "--back")).code).toBe("DIRTY");
  await world.sh("git commit -qam second");
  const second = await world.json("worktree", "try", "--back");
  expect(await world.sh(`git log --no-walk=unsorted --format=%s ${first.keptOn} ${second.keptOn} HEAD; cat .env`)).toBe(
    "write first\nsecond\nedit\nmine",
  );
});

test("a switch to a branch by hand ends the try, and --back still returns", async ({ world }) => {
  await world.sh(`${TWO_TREES}; rimz worktree try t; git switch -q --detach u`);
  expect(await baseOf(world, "v")).toBe("main");
  await world.sh("git switch -qc mine; git switch -q --detach");
  expect(await baseOf(world, "w")).toBe("HEAD");
  await world.sh("git switch -q mine");
  expect(await baseOf(world, "x")).toBe("mine");
  expect(await world.sh("rimz worktree try --back > /dev/null; git branch --show-current")).toBe("main");
});

test("seeds follow the rules of the branch that was left, and a tried commit makes none public", async ({ world }) => {
  await world.sh(`put .env.local secret-value; put local/key k; commit . .worktreeinclude .env.local; rimz worktree new t
    cd $TREES/t; commit . .worktreeinclude local/; commit . .gitignore local/; put .worktreelink local; git add .worktreelink
    git commit -qm link; rimz worktree try; rimz worktree new u`);
  expect(await world.sh("ls -A $TREES/u")).toBe(".env.local\n.git\n.gitignore\n.worktreeinclude\na.txt\nb.txt");
});

test("rimz runs no hook or filter among a stranger's files in the main checkout", async ({ world }) => {
  await world.sh(`put hooks/post-checkout '#!/bin/sh'; chmod +x hooks/*; put up.sh 'tr a-z A-Z'; put down.sh 'tr A-Z a-z'
    put .gitattributes '*.up filter=up'; put x.up quiet; git add .; git commit -qm tools
    git config core.hooksPath hooks; git config filter.up.smudge 'sh up.sh'; git config filter.up.clean 'sh down.sh'
    git worktree add -qb theirs $ROOT/pr; cd $ROOT/pr; put x.up OTHER; git commit -qam other
    for file in hooks/post-checkout hooks/reference-transaction up.sh down.sh; do
      printf '#!/bin/sh\\ntouch $ROOT/ran; cat\\n' > $file; chmod +x $file; git -c core.hooksPath=/dev/null add $file
    done
    git -c core.hooksPath=/dev/null -c filter.up.clean='tr A-Z a-z' commit -qm tools
    cd $REPO; git config branch.theirs.rimz-stranger 7; rimz worktree adopt $ROOT/pr; rm -f $ROOT/ran
    rimz worktree try pr --trust-pr; touch x.up; rimz worktree new u; rimz worktree try --back`);
  expect([world.exists("ran"), world.read("app/x.up")]).toEqual([false, "QUIET\n"]);
  expect(await world.sh("git status --porcelain")).toBe("");
});

test("a swarm and a landing move only the branch that was left", async ({ world }) => {
  await world.sh(`${TWO_TREES}; rimz worktree try u`);
  await swarm(world, { claude: FIX });
  await world.sh("rimz swarm merge c1; rimz land u --no-check --yes");
  expect(await world.sh("grep -h '[a-z]' a.txt b.txt")).toBe("two");
  expect(await world.sh("rimz worktree try --back > /dev/null; grep -h '[a-z]' a.txt b.txt")).toBe("fixed\ntwo");
});

test("a merge moves the branch that was left, and a rename keeps the try's name true", async ({ world }) => {
  await world.sh(`${TWO_TREES}; rimz worktree try u; rimz worktree rename u v
    rimz worktree merge t --yes; rimz worktree merge v --yes`);
  expect(await world.sh("git rev-parse v")).toBe(await world.sh("git rev-parse main"));
  expect(await world.sh("git status --porcelain; git -C $TREES/u status --porcelain")).toBe("");
  expect(await world.sh("grep -h '[a-z]' a.txt b.txt")).toBe("two");
  expect(await world.json("worktree", "try", "--back")).toMatchObject({ name: "v" });
  expect(await world.sh("grep -h '[a-z]' a.txt b.txt")).toBe("one\ntwo");
});

test("the sidebar says what the main checkout is trying", async ({ world }) => {
  await world.sh("rimz worktree new t; rimz worktree try t");
  const window = await world.window("rimz attach");
  await window.sees("trying t");
});

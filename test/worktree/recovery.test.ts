// What the next command does about one that was interrupted, and what it must not do.
import { snapshot } from "../support/snapshot.ts";
import { expect, test } from "../support/test.ts";
import { intercept, onceAt, signalRimz } from "./intercept.ts";

const WORK = "git switch -q --detach; commit . c 1; echo staged >> b.txt; git add b.txt; put local/notes idea";
const REMOVE = ["worktree", "remove", "t", "--force"];

async function treeWithWork(world) {
  await world.sh(`rimz worktree new t; cd $TREES/t; ${WORK}`);
  return snapshot(world, world.tree("t"));
}

test.for(["INT", "TERM", "HUP"])("SIG%s during a removal puts the tree back at once", async (name, { world }) => {
  const before = await treeWithWork(world);
  const { signal } = await intercept(world, onceAt('"tar -c"*', signalRimz(name)))(REMOVE);
  expect(signal).toBe(`SIG${name}`);
  expect(await snapshot(world, world.tree("t"))).toEqual(before);
  expect(await world.sh("git worktree list --porcelain | grep -c locked || true; ls .git/rimz/removing")).toBe("0");
});

test.for([
  "worktree path t",
  "worktree sweep --dry-run",
  "agents claude -w t --dry-run",
  "agents claude go -p -w t",
  "agents term --detach",
])("after a killed removal and git worktree prune, `%s` puts all of it back", async (command, { world }) => {
  const before = await treeWithWork(world);
  await intercept(world, onceAt('"tar -c"*', signalRimz("KILL")))(REMOVE);
  expect((await world.rimz("doctor")).stdout).toMatch(/✗ tree t +its removal was interrupted/);
  await world.sh(`test ! -e $TREES/t; git worktree prune; git gc -q --prune=now; rimz ${command}`);
  expect(await snapshot(world, world.tree("t"))).toEqual(before);
});

test("a killed removal's branch and hook are left to a command that changes things", async ({ world }) => {
  world.config(`[agents.worktree.hooks]\nremoved = "mkdir $ROOT/once && kill -9 $PPID; echo ran >> $ROOT/log"`);
  await world.json("worktree", "new", "t");
  expect((await world.rimz("worktree", "remove", "t")).signal).toBe("SIGKILL");
  const branches = "git branch --format='%(refname:short)'";
  expect(await world.sh(`{ rimz worktree list; rimz gc --dry-run; } > /dev/null; ${branches}`)).toBe("main\nt");
  expect(await world.sh(`rimz gc > /dev/null; ${branches}`)).toBe("main");
});

test.for([
  ["is killed while it unpacks", onceAt('"tar -x"*', signalRimz("KILL"))],
  ["is interrupted while it unpacks", onceAt('"tar -x"*', `${signalRimz("INT")}; status=130`)],
  ["fails", onceAt('"tar -x"*', "status=2")],
  ["is killed in its hook", onceAt('"git var"*', signalRimz("KILL"))],
  ["is interrupted in its hook", onceAt('"git var"*', signalRimz("INT"))],
])("a launch finishes a restore that %s", async ([, script], { world }) => {
  world.config('[agents.worktree.hooks]\ncreated = "git var GIT_AUTHOR_IDENT"');
  const before = await treeWithWork(world);
  await world.json(...REMOVE);
  expect((await intercept(world, script)(["worktree", "restore", "t"])).exitCode).not.toBe(0);
  world.script("claude", "cat c local/notes");
  expect((await world.rimz("agents", "claude", "go", "-p", "-w", "t")).stdout).toBe("1\nidea");
  expect(await snapshot(world, world.tree("t"))).toEqual(before);
});

test("a restore that is refused leaves the idle slot in its place", async ({ world }) => {
  await world.sh(`rimz pool get --branch job; commit $TREES/pool-1 c 1; put $TREES/pool-1/node_modules/warm x
    rimz pool return pool-1 --force; git branch job`);
  expect((await world.failure("worktree", "restore", "pool-1")).code).toBe("BRANCH_EXISTS");
  expect(world.exists(world.tree("pool-1/node_modules/warm"))).toBe(true);
});

test("a swarm that was killed while it made its trees can be purged", async ({ world }) => {
  const run = intercept(world, onceAt('*"worktree add"*', signalRimz("KILL")));
  expect((await run(["swarm", "fix", "--agents", "claude,codex", "--test-cmd", "true"])).signal).toBe("SIGKILL");
  await world.json("swarm", "purge", "--all");
  expect(await world.sh("ls $TREES .git/rimz/swarms | grep -v :; git branch")).toBe("\n* main");
});

test("a merge that is refused at its last step never lands later", async ({ world }) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 1 work");
  const run = intercept(world, onceAt('*" merge "*', "echo mine >> $ROOT/app/a.txt"), "before");
  expect((await run(["worktree", "merge", "t", "--yes"])).exitCode).toBe(5);
  await world.sh("git checkout -q a.txt; echo other >> b.txt; rimz worktree sweep --dry-run; rimz gc");
  expect(await world.sh("git log --format=%s; git status --porcelain")).toBe("start\n M b.txt");
});

test("a merge that is killed with the main checkout half-written is reported, and taken back", async ({ world }) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 1 work; commit $TREES/t new/c c");
  const halfWay = `(cd $ROOT/app; git show t:a.txt | head -n 3 > a.txt; mkdir new; : > new/c; : > .git/index.lock)`;
  await intercept(
    world,
    onceAt('*" merge "*', `${halfWay}; ${signalRimz("KILL")}; exit`),
    "before",
  )(["worktree", "merge", "t", "--yes"]);
  expect((await world.rimz("doctor")).stdout).toMatch(/✗ merge +the merge of t is unfinished.*half-written/);
  expect((await world.rimz("worktree", "list")).stderr).toContain("was taken back");
  expect(await world.sh("git log --format=%s; git status --porcelain; ls")).toBe("start\na.txt\nb.txt");
});

test("a dry run does not move the tree of a merge that was killed after it landed", async ({ world }) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 1 work; change . b.txt 1 trunk");
  const tip = await world.sh("git rev-parse t");
  await intercept(world, onceAt('*" merge "*', signalRimz("KILL")))(["worktree", "merge", "t", "--yes"]);
  expect(await world.sh("rimz worktree sweep --dry-run > /dev/null; git rev-parse t")).toBe(tip);
  expect(await world.sh("rimz worktree lease t > /dev/null; git rev-parse t")).toBe(
    await world.sh("git rev-parse main"),
  );
});

test.for([
  ["cuts a file short and deletes another", "sed -i '21,$d' a.txt; rm b.txt"],
  ["merges the branch by hand", "git merge -q --squash t"],
])("a merge that was killed before git began leaves it when the user then %s", async ([, edit], { world }) => {
  await world.sh("rimz worktree new t; change $TREES/t a.txt 30 x; change $TREES/t b.txt 30 x");
  const rimz = intercept(world, onceAt("*--ff-only*", `${signalRimz("KILL")}; exit 1`), "before");
  await rimz(["worktree", "merge", "t", "--yes"]);
  const before = await world.sh(`{ ${edit}; } > /dev/null; git diff HEAD`);
  expect((await world.rimz("worktree", "list")).stderr).toContain("has not landed");
  expect(await world.sh("git diff HEAD")).toBe(before);
});

test("a half-restored tree that was removed does not pass for the whole one", async ({ world }) => {
  await world.sh("rimz worktree new t; put $TREES/t/notes idea; rimz worktree remove t --force");
  await intercept(world, "[[ $line != tar*files.tar* ]] || exit 1", "before")(["worktree", "restore", "t"]);
  expect(world.exists(world.tree("t", "notes"))).toBe(false);
  await world.sh("rimz worktree remove t --force; rimz worktree restore t");
  expect(world.read(world.tree("t", "notes"))).toBe("idea\n");
});

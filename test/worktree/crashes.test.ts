import { snapshot } from "../support/snapshot.ts";
import { expect, test } from "../support/test.ts";
import { intercept, onceAt } from "./intercept.ts";

const WORK =
  "change . a.txt 1 $PWD; echo staged >> b.txt; git add b.txt; echo edit >> b.txt; echo new > new; echo secret > .env";
const SLOW = { timeout: 900_000 };

/** Kills rimz at the end of its first child process, then of its second, and so on until it gets through. */
async function killAtEachStep(world, { prepare, args, check }) {
  const run = intercept(
    world,
    'echo >> $ROOT/count; [ "$(wc -l < $ROOT/count)" -lt "$(cat $ROOT/step)" ] || kill -9 $(cat $ROOT/rimz.pid)',
  );
  for (let step = 1; ; step++) {
    const name = `t${step}`;
    const before = await prepare(name);
    world.write("step", `${step}`);
    world.write("count", "");
    const { signal } = await run(["worktree", ...args(name)]);
    if (!signal) return step;
    await check(name, before);
  }
}

async function treeWithWork(world, name) {
  await world.sh(`rimz worktree new ${name}; cd $TREES/${name}; ${WORK}`);
  return snapshot(world, world.tree(name));
}

test("a creation killed at any step is finished by the next", SLOW, async ({ world }) => {
  await world.sh(
    "echo seeded > .env; commit . .worktreeinclude .env; rimz config set agents.worktree.hooks.created 'git --version; mkdir -p local; touch local/hooked'",
  );
  const steps = await killAtEachStep(world, {
    prepare() {},
    args: (name) => ["new", name],
    async check(name) {
      // Killed while it writes its receipt, it has finished, and the name is taken.
      await world.rimz("worktree", "new", name);
      expect(await world.sh(`cd $TREES/${name}; git status --porcelain --branch; cat .env; ls local`)).toBe(
        `## ${name}\nseeded\nhooked`,
      );
    },
  });
  expect(steps).toBeGreaterThan(8);
});

test("a removal killed at any step leaves the tree whole or restorable", SLOW, async ({ world }) => {
  const outcomes = new Set();
  await killAtEachStep(world, {
    prepare: (name) => treeWithWork(world, name),
    args: (name) => ["remove", name, "--force"],
    async check(name, before) {
      const { restorable } = await world.json("worktree", "restore");
      outcomes.add(restorable.length > 0 ? "finished" : "put back");
      if (restorable.length > 0) await world.json("worktree", "restore", name);
      expect(await snapshot(world, world.tree(name))).toEqual(before);
      expect(await world.sh("ls -A $TREES")).not.toContain(".rimz");
    },
  });
  expect(outcomes).toEqual(new Set(["put back", "finished"]));
});

test("a restore killed at any step is finished by the next", SLOW, async ({ world }) => {
  const steps = await killAtEachStep(world, {
    async prepare(name) {
      const before = await treeWithWork(world, name);
      await world.json("worktree", "remove", name, "--force");
      return before;
    },
    args: (name) => ["restore", name],
    async check(name, before) {
      await world.rimz("worktree", "restore", name);
      expect(await snapshot(world, world.tree(name))).toEqual(before);
    },
  });
  expect(steps).toBeGreaterThan(8);
});

test("a tree that is locked just after the assessment stays", async ({ world }) => {
  await world.json("worktree", "new", "t");
  const run = intercept(world, '[[ $line != *"worktree list"* ]] || git worktree lock t');
  expect((await run(["worktree", "remove", "t"])).exitCode).toBe(5);
  expect(await world.row("t")).toMatchObject({ condition: "intact", keepReasons: ["locked"] });
});

test.for([
  ["a write", "echo late > $TREES/t/late", "dirty"],
  ["a commit", "{ git -C $TREES/t rm -q a.txt; git -C $TREES/t commit -qm late; } >&2", "unlanded"],
])("%s just after the assessment keeps the tree", async ([, script, reason], { world }) => {
  await world.json("worktree", "new", "t");
  const run = intercept(world, onceAt('*" status "*', script));
  const { stderr } = await run(["worktree", "remove", "t", "--json"]);
  expect(JSON.parse(stderr).error.code).toBe("TREE_KEPT");
  expect(await world.row("t")).toMatchObject({ condition: "intact", keepReasons: [reason] });
});

test("two sweeps at once remove each tree once", async ({ world }) => {
  await world.sh(
    `rimz config set agents.worktree.hooks.removed 'echo $RIMZ_WORKTREE_NAME >> $ROOT/log'; for n in 1 2 3 4 5; do rimz worktree new t$n; done`,
  );
  const sweeps = await Promise.all([world.json("worktree", "sweep"), world.json("worktree", "sweep")]);
  const all = ["t1", "t2", "t3", "t4", "t5"];
  expect(sweeps.flatMap(({ removed }) => removed.map(({ name }) => name)).sort()).toEqual(all);
  expect(world.read("log").trim().split("\n").sort()).toEqual(all);
});

test("sweeps racing launches never take a tree from under its agent", async ({ world }) => {
  world.script("claude", 'cat a.txt > "$RIMZ_WORKTREE_PATH/copy"');
  const names = ["t1", "t2", "t3", "t4", "t5", "t6"];
  await world.sh("for name in t1 t3 t5; do rimz worktree new $name; done");
  const launched = { all: false };
  const sweeping = (async () => {
    while (!launched.all) await world.json("worktree", "sweep");
  })();
  for (const name of names) expect((await world.rimz("agents", "claude", "go", "-p", "-w", name)).exitCode).toBe(0);
  launched.all = true;
  await sweeping;
  for (const name of names) expect(world.read(world.tree(name, "copy"))).toBe(world.read("app/a.txt"));
});

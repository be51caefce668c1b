import { processTable } from "../../../src/base/process-table/index.ts";
import { snapshot } from "../../support/snapshot.ts";
import { expect, test } from "../../support/test.ts";

const statuses = async (world) => (await world.json("pool", "status")).slots.map(({ status }) => status);
const SLOT = "$TREES/pool-1";

test("a returned slot comes back warm, at the current base, and seeded afresh", async ({ world }) => {
  await world.sh(
    `echo one > .env; commit . .worktreeinclude .env; cd "$(rimz pool get)"; put node_modules/dep x; put local/out x; rimz pool return`,
  );
  await world.sh("echo two > .env; change . a.txt 1 newer");
  expect((await world.rimz("pool", "get")).stdout).toBe(world.tree("pool-1"));
  expect(
    await world.sh(`cd ${SLOT}; head -qn 1 a.txt .env node_modules/dep local/out; git status --porcelain --branch`),
  ).toBe("newer\ntwo\nx\nx\n## HEAD (no branch)");
});

test("the budget holds under a rush, and no two callers share a slot", async ({ world }) => {
  world.config("[pool]\nmax-trees = 4");
  const runs = await Promise.all(Array.from({ length: 7 }, () => world.rimz("pool", "get")));
  expect(runs.map(({ exitCode }) => exitCode).sort((a, b) => a - b)).toEqual([0, 0, 0, 0, 5, 5, 5]);
  expect(new Set(runs.map(({ stdout }) => stdout).filter(Boolean)).size).toBe(4);
  expect((await world.failure("pool", "get")).code).toBe("POOL_FULL");
});

test("work keeps a slot; forced, it is reset and the work can be restored", async ({ world }) => {
  await world.sh(
    `cd "$(rimz pool get --branch job)"; change . a.txt 1 work; put new x; git add new; git update-index --skip-worktree b.txt; echo x >> b.txt; git init -q local/r; commit local/r f 1; git bisect start`,
  );
  const before = await snapshot(world, world.tree("pool-1"));
  expect((await world.failure("pool", "return", "pool-1")).code).toBe("TREE_KEPT");
  await world.json("pool", "return", "pool-1", "--force");
  expect(await statuses(world)).toEqual(["available"]);
  await world.json("worktree", "restore", "pool-1");
  expect(await snapshot(world, world.tree("pool-1"))).toEqual(before);
  expect((await world.json("pool", "get")).name).toBe("pool-2");
});

test.for([
  ["an edited seed", `echo edited > ${SLOT}/.env`, ".env"],
  [
    "an ignored file whose path the base now tracks",
    `put ${SLOT}/local/f edited; put local/f theirs; git add -f local/f; git commit -qm f`,
    "local/f",
  ],
  [
    "an ignored file that the base no longer ignores",
    `put ${SLOT}/local/f edited; commit . .gitignore .env`,
    "local/f",
  ],
])("a reset saves %s", async ([, script, path], { world }) => {
  await world.sh(`echo one > .env; commit . .worktreeinclude .env; rimz pool get; ${script}; rimz pool return 1`);
  expect(await statuses(world)).toEqual(["available"]);
  await world.json("worktree", "restore", "pool-1", "--as", "rescued");
  expect(world.read(world.tree("rescued", path))).toBe("edited\n");
});

test("a stale lease id returns nothing, and a bad duration leases nothing", async ({ world }) => {
  expect((await world.failure("pool", "get", "--ttl", "soon")).exitCode).toBe(2);
  const first = await world.json("pool", "get", "--holder", "a", "--ttl", "1ms");
  const second = await world.json("pool", "get", "--holder", "b");
  expect(second).toMatchObject({ path: first.path, lease: { holder: "b", expiresAt: null } });
  expect((await world.failure("pool", "return", first.path, "--force", "--if-lease-id", first.lease.id)).code).toBe(
    "LEASE_MISMATCH",
  );
  await world.json("pool", "return", first.path, "--if-lease-id", second.lease.id);
});

test("a sweep frees an expired slot only through the gate, and only prune removes slots", async ({ world }) => {
  await world.sh("for n in 1 2 3 4; do rimz pool get; done; echo x > $TREES/pool-2/new");
  const sleeper = world.run("sleep", ["1000"], { cwd: world.tree("pool-3") });
  for (const { name, lease } of (await world.json("pool", "status")).slots.slice(0, 3))
    await world.json("worktree", "lease", name, "--ttl", "1ms", "--if-lease-id", lease.id);
  expect(await world.json("worktree", "sweep")).toMatchObject({ removed: [], freed: [{ name: "pool-1" }] });
  expect(await statuses(world)).toEqual(["available", "kept", "in-use", "leased"]);
  expect((await world.failure("worktree", "remove", "pool-1")).hint).toContain("pool prune");
  expect((await world.json("pool", "prune")).removed).toMatchObject([{ name: "pool-1" }]);
  expect((await world.rimz("pool", "return", "--all")).exitCode).toBe(5);
  expect(await statuses(world)).toEqual(["kept", "in-use", "available"]);
  sleeper.kill();
});

test("a slot whose folder was deleted is made again", async ({ world }) => {
  world.config("[pool]\nmax-trees = 1");
  await world.sh(`rimz pool get --ttl 1ms; rm -r ${SLOT}; rimz pool get`);
  expect(world.exists(world.tree("pool-1/a.txt"))).toBe(true);
});

test("a lease on any tree is exclusive, and ends only by its own id", async ({ world }) => {
  await world.json("worktree", "new", "t");
  const { lease } = await world.json("worktree", "lease", "t", "--holder", "ci");
  expect((await world.failure("worktree", "lease", "t")).message).toContain("leased to ci");
  expect((await world.failure("worktree", "release", "t", "--if-lease-id", "other")).code).toBe("LEASE_MISMATCH");
  await world.json("worktree", "release", "t", "--if-lease-id", lease.id);
  expect((await world.row("t")).removable).toBe(true);
});

test("run passes on arguments, input and the exit code, and ends what the command left running", async ({ world }) => {
  const script = 'cat; echo "$1 $PWD"; sleep 1000 > /dev/null 2>&1 & echo $! > $ROOT/pid; exit 9';
  expect(await world.run("rimz", ["run", "--", "sh", "-c", script, "-", "a  $b"], { input: "in\n" })).toMatchObject({
    exitCode: 9,
    stdout: `in\na  $b ${world.tree("pool-1")}`,
    stderr: "",
  });
  expect(processTable.one(Number(world.read("pid")))).toBeUndefined();
  expect((await world.rimz("run", "--", "./absent")).exitCode).toBe(3);
  expect(await statuses(world)).toEqual(["available"]);
});

test.for([
  ["SIGTERM", 143],
  ["SIGINT", 130],
  ["SIGHUP", 129],
])("run gives its slot back on %s", async ([signal, exitCode], { world }) => {
  const run = world.rimz("run", "--", "sh", "-c", "touch $ROOT/in; exec sleep 1000");
  await expect.poll(() => world.exists("in")).toBe(true);
  run.kill(signal);
  expect((await run).exitCode).toBe(exitCode);
  expect(await statuses(world)).toEqual(["available"]);
});

test("run keeps a slot that the command left work in, and says so", async ({ world }) => {
  expect(await world.rimz("run", "--", "touch", "new")).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("kept: it has uncommitted changes"),
  });
  expect(await statuses(world)).toEqual(["kept"]);
});

test("a slot is not stranded when the commit that it was given is amended", async ({ world }) => {
  world.config("[pool]\nmax-trees = 1");
  await world.sh(
    "commit . draft x; rimz run -- true; git rm -q draft; put final x; git add final; git commit -q --amend -m final",
  );
  expect(await statuses(world)).toEqual(["available"]);
  await world.sh(
    `rimz pool get; test -e ${SLOT}/final; rimz worktree restore pool-1 --as old; test -e $TREES/old/draft`,
  );
});

test("restore means the forced return, not a seed that was replaced since", async ({ world }) => {
  await world.sh(
    `put .env one; commit . .worktreeinclude .env; rimz pool get; put ${SLOT}/work x; rimz pool return 1 --force`,
  );
  await world.sh("put .env two; rimz run -- true; rimz worktree restore pool-1");
  expect(world.read(world.tree("pool-1/work"))).toBe("x\n");
});

test.runIf(process.platform === "linux")(
  "the caller's own pipeline does not hold its slot, but its background job does",
  async ({ world }) => {
    expect(await world.sh('cd "$(rimz pool get)"; rimz pool return | cat | cat')).toBe("returned pool-1");
    const busy = await world.sh(
      'cd "$(rimz pool get)"; sleep 60 &> /dev/null & rimz pool return 2>&1 | cat || kill $!',
    );
    expect(busy).toContain("is in use by sleep");
  },
);

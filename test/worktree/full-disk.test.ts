// Each script runs in a clone on a 16 MB file system of its own, which takes user namespaces but no root.
import { spawnSync } from "node:child_process";
import { expect, test as plainTest } from "../support/test.ts";

const test = plainTest.skipIf(spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status !== 0);

/** `fill KB` leaves that much free, and `unfill` undoes it. Scratch files are on the same disk. */
function onSmallDisk(world, script) {
  world.write(
    "small-disk.sh",
    `set -eu; mkdir $ROOT/disk; mount -t tmpfs -o size=16m none $ROOT/disk
     git clone -q . $ROOT/disk/app; cd $ROOT/disk/app; T=$ROOT/disk/app-worktrees/t; rimz worktree new t > /dev/null
     mkdir $ROOT/disk/tmp; export TMPDIR=$ROOT/disk/tmp
     fill() { cat /dev/zero > $ROOT/disk/ballast 2> /dev/null || truncate -s "-$1K" $ROOT/disk/ballast; }
     unfill() { rm $ROOT/disk/ballast; }
     ${script}`,
  );
  return world.run("unshare", ["-rm", "bash", `${world.root}/small-disk.sh`]);
}

test("a disk that fills during the save keeps the tree, and is named (needs user namespaces)", async ({ world }) => {
  const result = await onSmallDisk(
    world,
    `head -c 3M /dev/urandom > $T/.env; cp $T/.env $ROOT/copy; fill 0
     rimz worktree remove t || echo "exit $?"; rimz gc > /dev/null; cmp $T/.env $ROOT/copy
     unfill; rimz worktree remove t > /dev/null; rimz worktree restore t > /dev/null; cmp $T/.env $ROOT/copy`,
  );
  expect(result).toMatchObject({ exitCode: 0, stdout: "exit 1" });
  expect(result.stderr).toMatch(
    /^error: .* was not removed[^]*^hint: the disk is full[^]*^warning: [^]*the disk is full/m,
  );
});

test.for(["worktree remove t", "worktree sweep", "gc"])(
  "%s frees a full disk of a squashed tree (needs user namespaces)",
  async (command, { world }) => {
    const result = await onSmallDisk(
      world,
      `head -c 2M /dev/urandom > $T/big; git -C $T add big; git -C $T commit -qm big
       git merge -q --squash t > /dev/null; git commit -qm squash; fill 0
       rimz ${command} > /dev/null; ls -A $ROOT/disk/app-worktrees`,
    );
    expect(result).toMatchObject({ exitCode: 0, stdout: "" });
  },
);

test("a full disk is freed without the reserve, and with a stale index (needs user namespaces)", async ({ world }) => {
  const result = await onSmallDisk(
    world,
    `mkdir $T/node_modules; head -c 8M /dev/zero > $T/node_modules/x; touch -d yesterday $T/a.txt; rm .git/rimz/reserve
     fill 0; rimz worktree remove t > /dev/null; ls -A $ROOT/disk/app-worktrees`,
  );
  expect(result).toMatchObject({ exitCode: 0, stdout: "" });
});

test("regenerable folders make room for what must be saved (needs user namespaces)", async ({ world }) => {
  const result = await onSmallDisk(
    world,
    `mkdir $T/node_modules; head -c 8M /dev/zero > $T/node_modules/x; head -c 3M /dev/urandom > $T/.env; cp $T/.env $ROOT/copy
     fill 0; rimz worktree remove t > /dev/null; rimz worktree restore t > /dev/null; cmp $T/.env $ROOT/copy`,
  );
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("node_modules went first") });
});

test("a merge that fills the disk is taken back, and never lands later (needs user namespaces)", async ({ world }) => {
  const result = await onSmallDisk(
    world,
    `for n in 1 2 3 4; do seq 60000 > $T/new$n; done; seq 60000 > $T/a.txt; git -C $T add .; git -C $T commit -qm bigger
     fill 700; rimz worktree merge t --yes || echo "exit $?"; git status --porcelain
     unfill; rimz gc > /dev/null; git log --format=%s`,
  );
  expect(result).toMatchObject({ exitCode: 0, stdout: "exit 1\nstart" });
  expect(result.stderr).toMatch(/t has not landed, and nothing was changed[^]*hint: the disk is full/);
});

test("doctor names a full disk (needs user namespaces)", async ({ world }) => {
  const { stdout } = await onSmallDisk(
    world,
    "rimz doctor | grep -c 'disk is full' || true; fill 0; rimz doctor || true",
  );
  expect(stdout).toMatch(/^0\n[^]*✗ disk +the repository's disk is full/);
});

plainTest("gc counts as freed only what did not go into a record", async ({ world }) => {
  await world.sh(`rimz worktree new t; cd $TREES/t; mkdir local node_modules
    head -c 3000000 /dev/zero > local/data; head -c 1000000 /dev/zero > node_modules/x`);
  for (const flags of [["--dry-run"], []]) expect((await world.json("gc", ...flags)).bytes / 1e6).toBeCloseTo(1, 2);
});

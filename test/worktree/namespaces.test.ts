// A rimz in a dev container shares the repository with the host's, but cannot see its processes.
import { spawnSync } from "node:child_process";
import { expect, test as plainTest } from "../support/test.ts";

const CONTAINER = "unshare --map-root-user --pid --fork --mount-proc";
const test = plainTest.skipIf(spawnSync("sh", ["-c", `${CONTAINER} true`]).status !== 0);

const inContainer = (world, script) => world.run("sh", ["-c", `${CONTAINER} sh -c "$0"`, script]);

test("a tree in use on the host is not swept from a container (needs user namespaces)", async ({ world }) => {
  await world.sh("rimz agents claude -w t --detach; rimz worktree new idle");
  const { kept, removed } = JSON.parse((await inContainer(world, "rimz worktree sweep --json")).stdout);
  expect(kept).toMatchObject([
    { name: "t", keeps: [{ detail: expect.stringMatching(/@claude#t in another container/) }] },
  ]);
  expect(removed).toMatchObject([{ name: "idle" }]);
});

test("a stopped container's hold has a way out, and its room starts again (needs user namespaces)", async ({
  world,
}) => {
  await inContainer(world, "rimz agents claude -w t --detach");
  const [{ fix }] = (await world.row("t")).keeps;
  expect((await world.rimz("doctor")).stdout).toMatch(/! holders .*\n +fix: once those have ended: rm /);
  await world.sh(/`(rm .*)`/.exec(fix)[1]);
  expect((await world.row("t")).removable).toBe(true);
  expect((await world.json("agents", "resume")).launches).toMatchObject([{ channel: "t" }]);
});

test("a lock that is held on the host is not broken from a container (needs user namespaces)", async ({ world }) => {
  world.config('[agents.worktree.hooks]\ncreated = "touch $ROOT/in; until [ -e $ROOT/go ]; do sleep 0.05; done"');
  const creation = world.rimz("worktree", "new", "t");
  await expect.poll(() => world.exists("in")).toBe(true);
  const { exitCode, stderr } = await inContainer(world, "rimz worktree remove t --force");
  expect({ exitCode, stderr }).toMatchObject({
    exitCode: 5,
    stderr: expect.stringMatching(/cannot be seen[^]*rm -r /),
  });
  world.write("go", "");
  expect((await creation).exitCode).toBe(0);
});

test("a container that mounts the repository alone does not take its trees for deleted (needs user namespaces)", async ({
  world,
}) => {
  await world.sh("rimz worktree new t");
  const { stdout } = await inContainer(
    world,
    `cd /; mount --bind $REPO /mnt && cp -r $ROOT/bin $HOME /mnt/.git && mount -t tmpfs none $ROOT
     cd /mnt; HOME=/mnt/.git/home /mnt/.git/bin/rimz gc --json`,
  );
  expect(JSON.parse(stdout)).toMatchObject({ removed: [], kept: [{ name: "t", keepReasons: ["unknown"] }] });
});

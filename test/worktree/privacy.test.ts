// What other users of the machine can read.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.ts";

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);

test.for([
  ["755", "755"],
  ["750", "750"],
  ["700", "700"],
  ["711", "711"],
])("a checkout of mode %s has trees of mode %s", async ([checkout, tree], { world }) => {
  await world.sh(`umask 022; chmod ${checkout} .; rimz worktree new t; rimz pool get
    rimz worktree new back; rimz worktree remove back; rimz worktree restore back`);
  for (const name of ["t", "pool-1", "back"]) expect(modeOf(world.tree(name)), name).toBe(tree);
});

test("a checkout in a private folder has private trees outside it, and an older tree is closed by a launch", async ({
  world,
}) => {
  world.config(`[agents.worktree]\ndir = "${world.trees}"\n`);
  world.script("claude", "touch work");
  await world.sh(`umask 022; git clone -q . $ROOT/closed/app; cd $ROOT/closed/app; rimz worktree new old
    chmod 700 ..; rimz worktree new t`);
  expect([modeOf(world.tree("old")), modeOf(world.tree("t"))]).toEqual(["755", "700"]);
  await world.sh("cd $ROOT/closed/app; rimz agents claude go -p -w old");
  expect(modeOf(world.tree("old"))).toBe("700");
});

test.for(["template init mine", "config init", "config set pool.max-trees 2", "worktree new t", "agents claude go -p"])(
  "rimz's own folder is private after `%s`, whoever made it",
  async (command, { world }) => {
    world.script("claude", "true");
    await world.sh(`umask 022; mkdir ~/.rimz; rimz ${command}`);
    expect(modeOf(join(world.home, ".rimz"))).toBe("700");
    if (command.startsWith("config")) expect(modeOf(join(world.home, ".rimz/config.toml"))).toBe("600");
  },
);

// Root may read anything, so the command runs as an ordinary user of a namespace.
const UNPRIVILEGED = ["--user", "--map-user=1000"];

test.skipIf(spawnSync("unshare", [...UNPRIVILEGED, "true"]).status !== 0)(
  "a repository whose records are somebody else's gets a sentence",
  async ({ world }) => {
    const run = (...args) => world.run("unshare", [...UNPRIVILEGED, "rimz", ...args]);
    expect((await run("worktree", "new", "t")).exitCode).toBe(0);
    await world.sh("chmod 0 .git/rimz");
    for (const command of [
      "worktree list",
      "worktree new u",
      "worktree path t",
      "agents claude go -p -w t",
      "doctor",
    ]) {
      const { exitCode, stdout, stderr } = await run(...command.split(" "));
      expect([exitCode, stdout + stderr], command).toEqual([1, expect.stringContaining("another user")]);
      expect(stdout + stderr).not.toContain("EACCES");
    }
    await world.sh("chmod 700 .git/rimz");
  },
);

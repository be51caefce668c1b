import { expect, test } from "../support/test.ts";
import { PROJECT } from "../support/world.ts";

test.runIf(process.platform === "linux")("what is too long to start a program with is named", async ({ world }) => {
  const long = "x".repeat(200_000);
  const wide = Array.from({ length: 60 }, (_, index) => `V${index} = "${long.slice(80_000)}"`);
  world.config(`[agents.commands]\nlong = "echo ${long}"
    [agents.profiles.heavy]\nagent = "claude"\nenv = { NOTES = "${long}" }
    [agents.profiles.wide]\nagent = "claude"\nenv = { ${wide.join()} }`);
  const messageOf = async (...args) => (await world.failure("agents", ...args)).message;
  expect(await messageOf("long", "--detach")).toMatch(/^an argument of .* is longer than the system lets/);
  expect(await messageOf("heavy", "-p", "go")).toMatch(/^the variable NOTES, at over 128 KB/);
  for (const how of [["-p", "go"], ["--detach"]])
    expect(await messageOf("wide", ...how)).toMatch(/^a command line with its environment is longer/);
});

test("a limit on the size of files is named, whichever program meets it", async ({ world }) => {
  await world.sh(`rimz worktree new t; head -c 900000 /dev/urandom | tee big > "$TREES/t/.env"
    git add big; git commit -qm big`);
  for (const command of ["worktree new u", "worktree remove t"]) {
    const { exitCode, stderr } = await world.run("bash", ["-c", `ulimit -f 500; rimz ${command}`]);
    expect({ exitCode, stderr }).toEqual({ exitCode: 1, stderr: expect.stringContaining("raise `ulimit -f`") });
  }
  expect(world.exists(world.tree("t", ".env"))).toBe(true);
});

test("a room whose installation has moved says so, and keeps the tree", async ({ world }) => {
  await world.sh(`mkdir "$ROOT/old"; cp -R '${PROJECT}'/{dist,config,layouts} "$ROOT/old"
    ln -s '${PROJECT}/node_modules' "$ROOT/old"
    node "$ROOT/old/dist/js/rimz.js" agents claude -w t --detach; mv "$ROOT/old" "$ROOT/new"`);
  const { stderr, stdout } = await world.rimz("pane", "close", "@claude#t");
  expect(stderr + stdout).toMatch(/kept: rimz has been moved or removed since .*old.*`rimz server restart`/);
  expect(world.exists(world.tree("t"))).toBe(true);
});

// A hooks folder that git ignores, laid out as Husky does it.
import { install } from "../../sandbox/agent.ts";
import { MODES, testIn } from "../../sandbox/confined.ts";
import { expect, test } from "../../support/test.ts";
import { openPullRequest } from "../pull-request/forges.ts";

const HUSKY = `commit . .husky/pre-commit 'echo guarded >&2; exit 1'; put .husky/_/.gitignore '*'
  put .husky/_/h 'sh "$(dirname "$0")/../pre-commit"'; put .husky/_/pre-commit $'#!/bin/sh\\n. "$(dirname "$0")/h"'
  chmod +x .husky/_/pre-commit; git config core.hooksPath .husky/_`;
const COMMIT = "git commit -q --allow-empty -m try 2>&1 || true";
const commitIn = (world, name) => world.sh(COMMIT, { cwd: world.tree(name) });

test("it guards a tree, a restored one and a slot's next job, and is nobody's work", async ({ world }) => {
  await world.sh(HUSKY);
  expect(await world.json("worktree", "new", "t")).toMatchObject({ seeded: 0 });
  expect(await commitIn(world, "t")).toBe("guarded");
  expect(world.read("app/.git/info/exclude")).not.toContain("husky");
  expect((await world.rimz("worktree", "remove", "t")).stdout).toBe("removed t");
  await world.sh(`rimz worktree restore t; echo 'exit 0' > "$(rimz pool get)/.husky/_/h"; rimz pool return 1`);
  expect([await commitIn(world, "t"), await commitIn(world, "pool-1")]).toEqual(["guarded", "guarded"]);
});

test("tracked hooks get the ignored script that they load, and nothing else of their folder", async ({ world }) => {
  await world.sh(`put .husky/_/.gitignore '*'; put .husky/_/husky.sh 'echo guarded'; put .husky/local/token x
    put .husky/pre-commit $'#!/bin/sh\\n. "$(dirname "$0")/_/husky.sh"'; chmod +x .husky/pre-commit
    git add .husky; git commit -qm hooks; git config core.hooksPath .husky; rimz worktree new t`);
  expect(await commitIn(world, "t")).toBe("guarded");
  expect(world.exists(world.tree("t/.husky/local"))).toBe(false);
});

test("it never starts a pull request's scripts, even in a tree that was the user's own", async ({ world }) => {
  await world.sh(HUSKY);
  const pull = await openPullRequest(world);
  await world.sh("rimz worktree new other --from-pr 42 --branch other; rimz worktree new topic --checkout topic");
  expect([await commitIn(world, "other"), await commitIn(world, "topic")]).toEqual(["", "guarded"]);
  await pull.update("change . a.txt 6 more");
  world.script("claude", COMMIT);
  expect(await world.rimz("agents", "claude", "go", "-p", "--from-pr", "42")).toMatchObject({
    exitCode: 0,
    stdout: "",
  });
  expect(await world.sh("git log -1 --format=%s topic")).toBe("try");
});

for (const mode of MODES)
  testIn(mode)(`once a tree is confined in ${mode}, it runs inside and not on the host`, async ({ world }) => {
    install(world);
    await world.sh(`${HUSKY}; rimz worktree new t`);
    const script = `touch work; echo 2> /dev/null > .husky/_/h; ${COMMIT}`;
    const { stdout } = await world.rimz("agents", "claude", script, "-p", "-w", "t", "--isolation", mode);
    expect([stdout, await commitIn(world, "t")]).toEqual(["guarded", ""]);
  });

test("an install that points every checkout's hooks into its tree is taken back", async ({ world }) => {
  const install = `'git config core.hooksPath "$PWD/node_modules/hooks"'`;
  world.config(`[agents.worktree.hooks]\ncreated = ${install}\n[check]\ncommand = ${install}`);
  const setting = () => world.sh("git config core.hooksPath || echo unset");
  await world.sh("rimz worktree new t");
  expect(await setting()).toBe("unset");
  await world.sh("git config core.hooksPath .mine; commit $TREES/t new 1; rimz check t");
  expect(await setting()).toBe(".mine");
});

import { describe, expect, test } from "../../support/test.ts";
import { branchesAndTrees, FORGES, headOf, openPullRequest } from "./forges.ts";

const create = (world, ...args) => world.json("worktree", "new", "--from-pr", "42", ...args);
const refusal = (world, ...args) => world.failure("worktree", "new", "--from-pr", "42", ...args);
const pushFix = (world) => world.sh(`cd "$TREES/pr-42"; commit . fix.txt "$RANDOM"; git push -q; git rev-parse HEAD`);

describe.for(Object.keys(FORGES))("through %s", (cli) => {
  test("a push reaches the pull request's branch on origin", async ({ world }) => {
    const pull = await openPullRequest(world, { cli });
    await world.sh("git config remote.pushDefault elsewhere");
    expect(await create(world)).toMatchObject({
      name: "pr-42",
      branch: "topic",
      pullRequest: { number: 42, push: { repository: "origin", branch: "topic" }, review: null },
    });
    expect(await headOf(world, "pr-42")).toBe(pull.head);
    expect(await pushFix(world)).toBe(await pull.sourceTip());
  });

  test("a push reaches a fork's main, and no other main moves", async ({ world }) => {
    const pull = await openPullRequest(world, { cli, fork: true, branch: "main" });
    const mains = () =>
      world.sh("git rev-parse main origin/main; git ls-remote origin main; git config branch.main.remote");
    const before = await mains();
    expect(await create(world)).toMatchObject({ branch: "pr-42" });
    expect(await pushFix(world)).toBe(await pull.sourceTip());
    expect(await mains()).toBe(before);
  });

  test("being logged out is a refusal, which --branch gets round", async ({ world }) => {
    await openPullRequest(world, { cli });
    world.script(cli, FORGES[cli].loggedOut);
    const before = await branchesAndTrees(world);
    expect(await refusal(world)).toMatchObject({ exitCode: 4, hint: expect.stringMatching(/login.*--branch/) });
    expect(await branchesAndTrees(world)).toBe(before);
    expect((await create(world, "--branch", "look")).pullRequest.review).toContain("--branch");
    expect((await world.run("git", ["push"], { cwd: world.tree("pr-42") })).stderr).toContain("review-only");
  });

  test("once merged it proves its own commits, and no later one", async ({ world }) => {
    const pull = await openPullRequest(world, { cli });
    await create(world);
    expect(await world.row("pr-42")).toMatchObject({ state: "unlanded" });
    await pull.update("change . a.txt 5 amended", "merged");
    expect(await world.row("pr-42")).toMatchObject({ state: "landed", proof: { method: "merged-pr", target: "main" } });

    world.script(cli, FORGES[cli].loggedOut);
    expect(await world.row("pr-42")).toMatchObject({ state: "landed" });
    await world.sh(`commit "$TREES/pr-42" later.txt work`);
    expect(await world.row("pr-42")).toMatchObject({ state: "unlanded", proof: null });
  });
});

test("tea's answer from some other server is refused", async ({ world }) => {
  await openPullRequest(world, { cli: "tea" });
  world.script("tea", `echo "NOTE: no login matched this repository" >&2\n${world.read("tea.sh")}`);
  expect(await refusal(world)).toMatchObject({ exitCode: 4, message: expect.stringContaining("no login") });
});

test("a CLI that hangs does not hold up a listing", async ({ world }) => {
  await openPullRequest(world);
  await create(world);
  world.script("gh", "sleep 600; true");
  expect(await world.row("pr-42")).toMatchObject({ state: "unlanded" });
});

test("the base is the target, at the point where the pull request left it", async ({ world }) => {
  const forkPoint = await world.sh("git switch -qc release; commit . r.txt 1; git rev-parse HEAD; git switch -q main");
  await openPullRequest(world, { target: "release" });
  await world.sh("git switch -q release; commit . r.txt 2; git push -q origin release; git switch -q main");
  expect((await create(world)).base).toEqual({ ref: "origin/release", commit: forkPoint });
});

test("a merge into another branch than the base proves nothing", async ({ world }) => {
  await world.sh("git branch release");
  const pull = await openPullRequest(world, { target: "release" });
  await create(world, "--base", "main");
  await pull.update("true", "merged");
  expect(await world.row("pr-42")).toMatchObject({ state: "unlanded" });
});

test("without a forge the receipt says why it is review-only", async ({ world }) => {
  await world.sh("publish; git push -q origin main:refs/merge-requests/42/head");
  const { stdout } = await world.rimz("worktree", "new", "--from-pr", "42");
  expect(stdout).toContain("review : git push goes nowhere, because origin is not on a forge");
});

test("each kind of bad input has its exit code, and leaves nothing", async ({ world }) => {
  await openPullRequest(world);
  await world.json("worktree", "new", "mine");
  const before = await branchesAndTrees(world);
  const codeOf = async (written) => (await world.failure("worktree", "new", "--from-pr", written)).code;
  expect(await codeOf("43")).toBe("NOT_FOUND");
  expect(await codeOf("https://github.com/other/app/pull/42")).toBe("USAGE");
  expect((await refusal(world, "--checkout", "main")).code).toBe("USAGE");
  expect((await refusal(world, "--no-fetch")).code).toBe("NOT_FOUND");
  expect((await refusal(world, "mine")).code).toBe("NAME_TAKEN");
  expect((await refusal(world, "--branch", "main")).code).toBe("BRANCH_EXISTS");
  world.script("gh", "echo '<html>'");
  expect(await refusal(world)).toMatchObject({ exitCode: 4, message: expect.stringContaining("not understood") });
  await world.sh(`rm -rf "$ROOT/forge"`);
  expect(await refusal(world)).toMatchObject({ exitCode: 4, message: expect.stringContaining("could not fetch") });
  expect(await branchesAndTrees(world)).toBe(before);
});

test("a dry run fetches and makes nothing", async ({ world }) => {
  const pull = await openPullRequest(world, { fork: true });
  const state = () => world.sh("git for-each-ref; git count-objects; cat .git/config; ls -R .git");
  const before = await state();
  const steps = (await create(world, "--dry-run")).steps.join("\n");
  expect(steps).toContain(pull.head);
  expect(steps).toContain("to topic on github.com/guest/app");
  expect(await state()).toBe(before);
});

test("nothing in a pull request runs a command or copies a file", async ({ world }) => {
  const pull = await openPullRequest(world, { fork: true, branch: `-x';$(touch\${IFS}ran)"#` });
  await pull.update(`put hooks/post-checkout '#!/bin/sh
    touch "$ROOT/ran"'; chmod +x hooks/*; git add hooks; commit . .worktreeinclude .env`);
  await world.sh("echo secret > .env; git config core.hooksPath hooks");
  expect((await create(world)).pullRequest.push).toBeNull();
  expect(await world.sh(`find "$ROOT" -name ran; find "$TREES" -name .env`)).toBe("");
});

test("a fork's remote goes with the tree, and comes back with it", async ({ world }) => {
  const pull = await openPullRequest(world, { fork: true, branch: "it's;$(odd)" });
  await create(world);
  expect(await world.sh(`git -C "$TREES/pr-42" rev-parse @{upstream}`)).toBe(pull.head);
  await world.json("worktree", "remove", "pr-42", "--force");
  expect(await world.sh("git remote; git for-each-ref refs/rimz/pull")).toBe("origin");
  await world.json("worktree", "restore", "pr-42");
  expect(await pushFix(world)).toBe(await pull.sourceTip());
});

test("an older local branch is adopted, and outlives a failed hook", async ({ world }) => {
  const pull = await openPullRequest(world);
  await world.sh("git branch topic");
  world.config(`[agents.worktree.hooks]\ncreated = "false"`);
  expect((await refusal(world)).code).toBe("HOOK_FAILED");
  expect(await world.sh("git rev-parse topic")).toBe(pull.head);
});

test("a local branch with other commits is neither moved nor guessed at", async ({ world }) => {
  await openPullRequest(world);
  const mine = await world.sh("git switch -qc topic; commit . mine.txt work; git rev-parse HEAD");
  expect((await refusal(world)).code).toBe("BRANCH_IN_USE");
  await world.sh("git switch -q main");
  expect((await refusal(world)).code).toBe("NEEDS_CONFIRMATION");
  expect(await world.sh("git rev-parse topic")).toBe(mine);
});

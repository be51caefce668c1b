import { join } from "node:path";
import { mergeFormat } from "../../../src/worktree/proof/merged-pull-request.ts";
import { expect, test } from "../../support/test.ts";
import { PROJECT } from "../../support/world.ts";
import { headOf, openPullRequest } from "./forges.ts";

const launch = (world, ...args) => world.rimz("agents", "claude", "--from-pr", "42", "--detach", ...args);
const markerOf = (world, name) => JSON.parse(world.read(`app/.git/worktrees/${name}/rimz-worktree.json`));
const FORCE_PUSH = "git reset -q --hard HEAD^; change . a.txt 6 rewritten";

async function withTree(world) {
  const pull = await openPullRequest(world);
  await world.json("worktree", "new", "--from-pr", "42");
  return pull;
}

test("a launch returns to the tree that began the branch, and resumes there by number", async ({ world }) => {
  const pull = await openPullRequest(world);
  await world.json("worktree", "new", "mine", "--branch", "topic");
  expect((await launch(world, "--dry-run")).stdout).toContain("would reuse mine");
  expect(markerOf(world, "mine").from_pr).toBeNull();

  expect((await launch(world)).exitCode).toBe(0);
  await expect.poll(() => world.started("claude")?.env.PWD).toBe(world.tree("mine"));
  expect(await headOf(world, "mine")).toBe(pull.head);
  expect(markerOf(world, "mine")).toMatchObject({ from_pr: 42, untrusted: true });
  expect(await world.sh(`git -C "$TREES/mine" rev-parse --abbrev-ref @{upstream}`)).toBe("origin/topic");

  await world.sh(`rimz server stop; rm -rf "$ROOT/forge"`);
  await world.json("agents", "resume", "--from-pr", "https://github.com/acme/app/pull/42", "--detach");
  expect((await world.json("pane", "list")).panes).toMatchObject([{ handle: "claude", channel: "mine" }]);
  expect((await world.failure("agents", "resume", "--from-pr", "43")).exitCode).toBe(3);
});

test("nobody joins a team that is on an old head, and its branch stays", async ({ world }) => {
  const pull = await openPullRequest(world);
  const team = () => world.rimz("teams", "forge", "--from-pr", "42", "--detach");
  await team();
  expect((await team()).exitCode).toBe(0);
  const before = pull.head;
  await pull.update(FORCE_PUSH);
  expect(await team()).toMatchObject({ exitCode: 5, stderr: expect.stringMatching(/cannot move: .*@planner/) });
  expect((await launch(world)).stderr).toContain("--branch NAME");
  expect(await headOf(world, "pr-42")).toBe(before);
  expect((await world.json("pane", "list")).panes).toHaveLength(3);
  expect((await launch(world, "--branch", "fresh")).exitCode).toBe(0);
  expect(await headOf(world, "fresh")).toBe(pull.head);
});

test("a commit that the pull request has withdrawn does not pass for the user's own", async ({ world }) => {
  const pull = await openPullRequest(world);
  await pull.update("change . a.txt 9 withdrawn");
  await world.json("worktree", "new", "--from-pr", "42");
  await pull.update("git reset -q --hard HEAD^");
  expect(await launch(world)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("pushed back") });
});

test("a tree that has left the branch is entered only while it has the head", async ({ world }) => {
  const pull = await withTree(world);
  await world.sh("git -C $TREES/pr-42 switch -qc aside");
  expect((await launch(world)).exitCode).toBe(0);
  await pull.update("change . a.txt 9 more");
  expect(await launch(world)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("lacks its head") });
});

test("commits that are not pushed yet stay", async ({ world }) => {
  await withTree(world);
  const mine = await world.sh(`commit "$TREES/pr-42" mine.txt work; git rev-parse topic`);
  expect(await launch(world)).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("has 1 commit") });
  expect(await headOf(world, "pr-42")).toBe(mine);
});

test.for([
  ["an edit", "b.txt"],
  ["an ignored file", ".env"],
])("a fast-forward never overwrites %s", async ([, file], { world }) => {
  const pull = await withTree(world);
  await pull.update(`put ${file} theirs; git add -f ${file}; git commit -qm more`);
  world.write(world.tree("pr-42", file), "mine");
  expect(await launch(world)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("cannot move") });
  expect(world.read(world.tree("pr-42", file))).toBe("mine");
});

test("after a force-push a script is refused, and a person chooses without losing a commit", async ({ world }) => {
  const pull = await withTree(world);
  const mine = await world.sh(`commit "$TREES/pr-42" mine.txt work; git rev-parse topic`);
  await pull.update(FORCE_PUSH);
  expect(await launch(world)).toMatchObject({ exitCode: 5, stderr: expect.stringContaining("-w pr-42") });

  const window = await world.window();
  for (const [answer, head] of [
    ["n", mine],
    ["y", pull.head],
  ]) {
    await window.type(`clear; rimz agents claude --from-pr 42 --detach; rimz server stop; echo "ended-$?${answer}"`);
    await window.sees("2 commits here and 1 there");
    await window.type(answer);
    await window.sees(`ended-0${answer}`);
    expect(await headOf(world, "pr-42")).toBe(head);
    await window.type("clear");
    await expect.poll(() => window.screen()).not.toContain("commits here");
  }
  expect(await world.sh(`git rev-parse topic-was-${mine.slice(0, 7)}`)).toBe(mine);
});

test("the record of a merge opens", () => {
  const record = mergeFormat.read(join(PROJECT, "test/fixtures/records/merged-pull-request.json"));
  expect(record).toMatchObject({ number: 42, target: "main", commits: ["1".repeat(40)] });
});

test("list says when a tree and its pull request have diverged, and which side to follow", async ({ world }) => {
  const pull = await withTree(world);
  const list = () => world.sh("rimz worktree list");
  await world.sh("git -C $TREES/pr-42 commit -q --amend -m reworded");
  expect(await list()).toContain("push --force-with-lease");
  await world.sh("git -C $TREES/pr-42 push -q --force-with-lease");
  expect(await list()).not.toContain("diverged");
  await pull.update(FORCE_PUSH);
  await launch(world);
  expect(await list()).toContain(
    "pr-42 has diverged from pull request 42, by 1 commit here and 1 there (rimz agents term --from-pr 42)",
  );
});

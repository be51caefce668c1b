// A launch gets the branch and base that it names, or fails.
import { expect, test } from "../../support/test.ts";

const launch = (world, ...flags) => world.rimz("agents", "claude", "go", "-p", "-w", "t", ...flags);

test.for([
  ["--checkout", "one", "two"],
  ["--branch", "three", "two"],
  ["--base", "one", "two"],
  ["--base", "v1", "main"],
  ["--base", "head", "one"],
])("%s %s goes back to its tree, and %s is refused", async ([flag, own, other], { world }) => {
  world.script("claude", 'echo ran >> "$ROOT/runs"; date > work');
  await world.sh("git tag v1; git branch one; commit . c.txt c; git branch two; commit . d.txt d");
  for (const _ of [1, 2])
    expect(await launch(world, flag, own)).toMatchObject({
      exitCode: 0,
      stderr: expect.not.stringContaining("warning"),
    });
  for (const more of [[], ["--dry-run"]])
    expect(await launch(world, flag, other, ...more)).toMatchObject({
      exitCode: 5,
      stderr: expect.stringContaining(`leave out ${flag}`),
    });
  expect(world.read("runs")).toBe("ran\nran\n");
});

test("a new branch does not take the name of unlanded work on origin, unless a base is chosen", async ({ world }) => {
  await world.sh(`publish; for b in open squashed; do git switch -qc $b main; commit . $b.txt work; git push -q origin $b; done
    git switch -q main; squash squashed; git push -q origin main:merged; git branch -qD open squashed`);
  for (const command of [
    "worktree new open",
    "worktree new open --dry-run",
    "worktree new t --branch open",
    "pool get --branch open",
  ])
    expect(await world.failure(...command.split(" ")), command).toMatchObject({
      code: "BRANCH_EXISTS",
      hint: expect.stringContaining("--checkout open"),
    });
  for (const words of ["squashed", "merged", "open --base main"])
    expect(await world.rimz("worktree", "new", ...words.split(" ")), words).toMatchObject({ exitCode: 0, stderr: "" });
});

test("a team that was told to start fresh does not make do with an old trunk", async ({ world }) => {
  await world.sh("publish; rm -r $ROOT/origin.git");
  expect((await world.failure("teams", "forge", "-w", "t", "--base", "fresh")).code).toBe("FETCH_FAILED");
  await world.json("teams", "forge", "-w", "t");
});

test("a dry run does not take a tree that is being made for somebody else's", async ({ world }) => {
  const real = await world.sh("command -v git");
  world.program(
    "git",
    `#!/bin/bash
    ${real} "$@"; status=$?
    case "$*" in
      *"worktree add"*) touch $ROOT/added; until [ -e $ROOT/looked ]; do sleep 0.05; done ;;
      *"worktree list"*) [ ! -e $ROOT/added ] || touch $ROOT/looked ;;
    esac
    exit $status`,
  );
  const made = world.json("worktree", "new", "t");
  await expect.poll(() => world.exists("added")).toBe(true);
  expect(await world.rimz("agents", "claude", "-w", "t", "--dry-run")).toMatchObject({ exitCode: 0, stderr: "" });
  await made;
});

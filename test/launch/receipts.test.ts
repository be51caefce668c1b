import { expect, test } from "../support/test.ts";
import { addresses } from "./panes.ts";

test("a launch that makes a tree says what it was cut from and given, and one that reuses it does not", async ({
  world,
}) => {
  await world.sh("put .env 1; put cache/x 1; commit . .worktreeinclude .env; commit . .worktreelink cache");
  const { stdout } = await world.rimz("agents", "claude", "-w", "t");
  expect(stdout).toMatch(/branch : t, from main at \w{7}\n {2}seeded : 1 file.*\n {2}linked : 1 path/);
  expect((await world.rimz("agents", "codex", "-w", "t")).stdout).not.toMatch(/from main|seeded|linked/);
  expect((await world.json("agents", "codex", "-w", "u")).worktree).toMatchObject({
    base: { ref: "main" },
    seeded: 1,
    linked: 1,
  });
});

test("a launch's warning is shown in the room that covers it", async ({ world }) => {
  await world.sh("commit . .worktreeinclude absent.cfg");
  const window = await world.window("rimz agents claude -w t");
  await window.sees(/warning: .*absent\.cfg.*Ctrl-Space/);
});

test("an empty room says what can be resumed, and only while it can", async ({ world }) => {
  await world.json("agents", "claude,codex+term", "-w", "t");
  await world.json("server", "stop");
  const reminder = "`rimz agents resume` brings back 2 agents";
  expect((await world.rimz("agents")).stdout).toContain(reminder);
  await (await world.window("rimz")).sees(reminder);
  await world.json("worktree", "remove", "t");
  expect((await world.rimz("agents")).stdout).toBe("no agents are running");
});

test("the shell of an empty room is on the channel that a launch from there takes", async ({ world }) => {
  await world.sh('git worktree add -q -b own "$ROOT/my own"');
  await (await world.window('cd "$ROOT/my own"; rimz')).sees("@term");
  await world.sh('cd "$ROOT/my own"; rimz agents claude');
  expect(await addresses(world)).toEqual(["claude#my-own", "term#my-own"]);
});

test.for([
  ["agents", "stop", "@all#t"],
  ["teams", "stop", "forge"],
  ["pane", "close", "@all#t"],
])("%s %s --json gives the tree's fate as data", async (words, { world }) => {
  await world.json("teams", "forge", "-w", "t");
  const { stdout, stderr } = await world.rimz(...words, "--json");
  expect(JSON.parse(stdout).notices).toEqual([expect.stringContaining("removed clean tree")]);
  expect(stderr).toBe("");
});

test("a queued message says what it waits for", async ({ world }) => {
  world.script("claude", String.raw`printf '\033]7501;state=blocked:msg=%s\033\\' "$(printf 'Deploy?' | base64)"; cat`);
  await world.json("agents", "claude");
  await world.json("pane", "wait", "@claude", "--status", "blocked");
  expect((await world.rimz("message", "@claude", "hi")).stdout).toBe(
    "m1 queued for @claude#app, which is blocked: Deploy?",
  );
});

test("a prompt after -w, and an agent given as a team, are told the right way round", async ({ world }) => {
  expect(await world.failure("agents", "claude", "-w", "fix the bug")).toMatchObject({
    exitCode: 2,
    hint: expect.stringContaining("a prompt goes before it"),
  });
  expect((await world.failure("teams", "claude")).hint).toContain("`rimz agents claude`");
});

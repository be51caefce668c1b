import { join } from "node:path";
import { launchFormat } from "../../../src/launch/history/record.ts";
import { expect, test } from "../../support/test.ts";
import { PROJECT } from "../../support/world.ts";
import { addresses, recordStarts, shows } from "../panes.ts";

test("after a crash, two agents of one kind each return to their own conversation, without the prompt", async ({
  world,
}) => {
  const nextStart = recordStarts(world);
  await world.json("agents", "claude,claude+term", "the prompt", "-w", "t", "--model", "m", "--", "--verbose");
  const ids = [(await nextStart("claude")).after("--session-id"), (await nextStart("claude-2")).after("--session-id")];
  process.kill((await world.json("server", "status")).pid, "SIGKILL");
  await expect.poll(async () => (await world.json("server", "status")).running).toBe(false);

  await world.json("agents", "resume", "#t");
  for (const [index, handle] of ["claude", "claude-2"].entries())
    expect(await nextStart(handle)).toMatchObject({
      cwd: world.tree("t"),
      args: ["--resume", ids[index], "--model", "m", "--verbose"],
    });
  expect(ids[0]).not.toBe(ids[1]);
  await world.json("agents", "resume", "-w", "t");
  expect(await addresses(world)).toEqual(["claude#t", "claude-2#t", "term#t"]);
});

test("with no channel it reopens the tree that the caller stands in, else the whole room", async ({ world }) => {
  for (const words of [["claude", "-w", "t"], ["codex", "-w", "u"], ["gemini"], ["gemini"]])
    await world.json("agents", ...words);
  await world.json("server", "stop");
  await world.sh('cd "$TREES/u"; rimz agents resume');
  expect(await addresses(world)).toEqual(["codex#u"]);
  await world.json("agents", "resume");
  expect(await addresses(world)).toEqual(["claude#t", "codex#u", "gemini#app", "gemini-2#app"]);
});

test("a stopped team comes back, and a member who was never spoken to starts afresh", async ({ world }) => {
  const nextStart = recordStarts(world);
  await world.json("teams", "forge", "go", "-w", "t");
  const id = (await nextStart("planner")).after("--session-id");
  const unused = (await nextStart("reviewer")).after("--session-id");
  world.write(`home/.claude/projects/t/${id}.jsonl`, "{}");
  world.write(world.tree("t", "work.txt"), "work");
  await world.json("teams", "stop", "forge");

  await world.json("teams", "resume", "forge");
  expect((await nextStart("planner")).after("--resume")).toBe(id);
  expect((await nextStart("reviewer")).args.slice(0, 2)).toEqual(["--session-id", expect.not.stringContaining(unused)]);
});

test("--resume carries a conversation into a new layout, which replaces the old one", async ({ world }) => {
  const nextStart = recordStarts(world);
  await world.json("agents", "claude", "-w", "t");
  const id = (await nextStart("claude")).after("--session-id");
  await world.json("server", "stop");
  await world.json("agents", "term,claude", "go on", "-w", "t", "--resume");
  expect((await nextStart("claude")).args).toEqual(["--resume", id, "--", "go on"]);
  await world.json("server", "stop");
  await world.json("agents", "resume");
  expect(await addresses(world)).toEqual(["claude#t", "term#t"]);
});

test("one conversation is never given to two agents at once", async ({ world }) => {
  const nextStart = recordStarts(world);
  await world.json("agents", "claude,codex", "-w", "t");
  const id = (await nextStart("claude")).after("--session-id");
  await world.json("server", "stop");
  await world.json("agents", "claude", "-w", "t", "--resume");
  expect((await nextStart("claude")).after("--resume")).toBe(id);
  await world.json("agents", "resume");
  expect((await nextStart("claude-2")).args).not.toContain(id);
});

test("restart keeps the pane and the conversation, and reads the profile again", async ({ world }) => {
  const nextStart = recordStarts(world);
  const { panes } = await world.json("agents", "planner,term", "go", "-w", "t");
  const id = (await nextStart("planner")).after("--session-id");
  world.config('agents.profiles.planner.model = "newer"');
  expect((await world.json("agents", "restart", "@planner")).panes).toMatchObject([{ id: panes[0].id }]);
  const { args, after } = await nextStart("planner");
  expect([after("--resume"), after("--model"), args.includes("go")]).toEqual([id, "newer", false]);
  expect(await world.failure("agents", "restart", "@term")).toMatchObject({ code: "NO_LIVE_AGENT" });
});

test("resume revives an agent that quit, unless its shell is busy", async ({ world }) => {
  const nextStart = recordStarts(world);
  await world.json("agents", "claude,codex", "-w", "t");
  for (const handle of ["claude", "codex"]) {
    await nextStart(handle);
    await world.json("pane", "send", `@${handle}`, "quit", "--enter");
    await world.json("pane", "wait", `@${handle}`, "--status", "exited");
  }
  await world.json("pane", "send", "@codex", "sh -c 'echo busy-$((6*7)); sleep 600'", "--enter");
  await shows(world, "@codex", "busy-42");
  expect((await world.rimz("agents", "resume")).stderr).toMatch(/^warning: @codex#t has quit to a shell[^\n]*$/);
  expect((await nextStart("claude")).args[0]).toBe("--resume");
});

test("a removed tree is not resumed, nor is a later one of its name, but a restored one is", async ({ world }) => {
  await world.json("agents", "claude", "-w", "feat");
  await world.json("agents", "stop", "@claude");
  const refusal = { code: "NOT_FOUND", hint: expect.stringContaining("rimz worktree restore feat") };
  expect(await world.failure("agents", "resume", "#feat")).toMatchObject(refusal);
  expect((await world.failure("agents", "resume", "#faet")).hint).toContain("`#feat`");
  await world.json("worktree", "restore", "feat");
  await world.json("agents", "resume", "#feat");
  await world.json("agents", "stop", "@claude");
  await world.json("worktree", "new", "feat");
  expect(await world.failure("agents", "resume", "#feat")).toMatchObject(refusal);
});

test("a launch record as written today can be read", () => {
  expect(launchFormat.read(join(PROJECT, "test/fixtures/records/launch.json"))).toMatchObject({
    spec: "forge",
    tree: { name: "feat-b" },
    members: [{ handle: "planner", kind: "claude" }, { kind: "codex" }, { team: "forge" }],
  });
});

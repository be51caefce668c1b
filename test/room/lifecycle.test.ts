import { processTable } from "../../src/base/process-table/index.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch } from "./support.ts";

/** Leaves three processes that a hang-up does not end, one of them in a session of its own and without a parent. */
const STUBBORN = `
(trap '' HUP TERM; echo $BASHPID >> "$ROOT/pids"; while :; do sleep 0.2; done) &
(trap '' HUP; env -i sh -c 'echo $$ >> "$0"; exec sleep 600' "$ROOT/pids"; :) &
node -e 'const child = child_process.spawn("sleep", ["600"], { detached: true, stdio: "ignore" }); child.unref(); console.log(String(child.pid))' >> "$ROOT/pids"
exec cat`;

async function launchStubborn(world) {
  world.script("claude", STUBBORN);
  const room = await launch(world, "claude", "-w", "t");
  const pids = () => (world.read("pids") ?? "").split("\n").filter(Boolean).map(Number);
  await expect.poll(pids).toHaveLength(3);
  return { room, survivors: () => pids().filter((pid) => processTable.one(pid)) };
}

test("with no server, questions are answered and none is started", async ({ world }) => {
  expect(await world.json("pane", "list")).toMatchObject({ panes: [] });
  expect(await world.json("server", "stop")).toMatchObject({ stopped: false });
  expect(await world.json("message", "list")).toMatchObject({ messages: [] });
  expect(await world.failure("pane", "capture", "@claude")).toMatchObject({ exitCode: 3 });
  expect(await world.json("server", "status")).toMatchObject({ running: false, pid: null });
});

test("panes know their place, and an unattached room is 200 by 50", async ({ world }) => {
  const room = await launch(world, "claude,claude+term", "-w", "t");
  const panes = await room.panes();
  expect(panes.map(({ handle }) => handle)).toEqual(["claude", "claude-2", "term"]);
  expect(panes.map(({ focused }) => focused)).toEqual([true, false, false]);
  const { rect, id } = panes[2];
  expect([rect.x + rect.width, rect.y + rect.height]).toEqual([200, 49]);
  await room.send(id, 'echo "$RIMZ_HANDLE $RIMZ_CHANNEL $RIMZ_PANE $(stty size)"');
  await room.shows(id, `term t ${id} ${rect.height} ${rect.width}`);
});

test("an agent that quits leaves a shell under its handle, and the tree is held under that address", async ({
  world,
}) => {
  const room = await launch(world, "claude", "-w", "t");
  expect((await world.row("t")).holders).toEqual([{ pid: (await room.pane("@claude")).pid, label: "@claude#t" }]);
  await room.send("@claude", "quit");
  await room.shows(
    "@claude",
    `rimz: tree ${world.tree("t")} kept; \`rimz worktree sweep\` reclaims it once its work lands`,
  );
  await room.send("@claude", 'echo "in $PWD"');
  await room.shows("@claude", `in ${world.tree("t")}`);
  expect((await room.pane("@claude")).status).toBe("exited");
  expect((await world.row("t")).holders.map(({ label }) => label)).toEqual(["@claude#t"]);
});

test("the hint for a tree in use closes every pane that holds it", async ({ world }) => {
  await launch(world, "claude,term", "-w", "t");
  await world.sh("commit $TREES/t work 1");
  const { hint } = await world.failure("worktree", "merge", "t", "--yes");
  await world.sh(/`(.*)`/.exec(hint)[1]);
  expect((await world.row("t")).holders).toEqual([]);
});

test("a killed agent's pane closes, the tree is reclaimed and the room ends", async ({ world }) => {
  const room = await launch(world, "claude", "-w", "t");
  process.kill((await room.pane("@claude")).pid, "SIGKILL");
  room.close();
  await expect.poll(() => processTable.one(room.pid)).toBeUndefined();
  expect(world.exists(world.tree("t"))).toBe(false);
});

test("only the last pane of a tree reclaims it, and only if its work has landed", async ({ world }) => {
  await launch(world, "claude,codex", "-w", "t");
  await launch(world, "claude", "-w", "u");
  await world.sh('commit "$TREES/u" new.txt work');
  expect((await world.rimz("pane", "close", "@claude#t")).stderr).toBe("");
  expect(world.exists(world.tree("t"))).toBe(true);
  expect((await world.rimz("pane", "close", "@codex")).stderr).toContain(`rimz: removed clean tree ${world.tree("t")}`);
  expect((await world.rimz("pane", "close", "@claude")).stderr).toContain("kept: it has 1 commit not landed");
  expect([world.exists(world.tree("t")), world.exists(world.tree("u"))]).toEqual([false, true]);
});

test("an attached user chooses what becomes of a tree with work in it", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  world.write(world.tree("t", "draft.txt"), "draft");
  const client = await attach(world);
  const detached = new Promise((resolve) => client.on("detached", resolve));
  client.command("xy");
  await client.sees("Choose (keep/remove/shell) [keep]:");
  client.type("nonsense\rshell\r");
  await client.sees("@term#t");
  client.type("exit\r");
  await client.sees("uncommitted changes");
  client.type("remove\r");
  expect(await detached).toMatchObject({
    reason: "empty",
    notices: expect.arrayContaining(["  undo: rimz worktree restore t"]),
  });
  expect(world.exists(world.tree("t"))).toBe(false);
  await world.json("worktree", "restore", "t");
  expect(world.read(world.tree("t", "draft.txt"))).toBe("draft");
});

test("a question that nobody answers keeps the tree", async ({ world }) => {
  const room = await launch(world, "claude", "-w", "t");
  world.write(world.tree("t", "draft.txt"), "draft");
  const client = await attach(world);
  client.command("xy");
  await client.sees("Choose (");
  client.type("remove");
  for (const connection of [client, room]) connection.close();
  await expect.poll(() => processTable.one(room.pid)).toBeUndefined();
  expect(world.read(world.tree("t", "draft.txt"))).toBe("draft");
});

test("closing a pane returns once every descendant has ended", async ({ world }) => {
  const { survivors } = await launchStubborn(world);
  await world.json("pane", "close", "@claude");
  expect(survivors()).toEqual([]);
});

test("stopping the server ends every descendant and reclaims nothing", async ({ world }) => {
  const { room, survivors } = await launchStubborn(world);
  await world.json("server", "stop");
  expect([survivors(), processTable.one(room.pid)]).toEqual([[], undefined]);
  expect(await world.row("t")).toMatchObject({ removable: true, holders: [] });
});

test("a crash ends the panes, and the next launch heals the socket", async ({ world }) => {
  const { room, survivors } = await launchStubborn(world);
  process.kill(room.pid, "SIGKILL");
  await expect.poll(survivors).toEqual([]);
  expect(world.exists(world.tree("t"))).toBe(true);
  expect(await world.json("server", "status")).toMatchObject({ running: false });
  await (await launch(world, "codex")).shows("@codex#app", "codex is ready");
});

test("a room starts and runs though its log cannot be written", async ({ world }) => {
  const { log } = (await launch(world, "claude")).paths;
  await world.sh(`rimz server stop; rm '${log}'; mkdir '${log}'`);
  await (await launch(world, "codex")).shows("@codex", "codex is ready");
  expect(await world.json("server", "stop")).toMatchObject({ panes: 1 });
});

test("launching a layout again reopens only its closed members, in their places", async ({ world }) => {
  const room = await launch(world, "claude,codex+term", "-w", "t");
  const before = await room.panes();
  await room.request("pane.close", { address: "@codex" });
  await Promise.all([1, 2, 3].map(() => launch(world, "claude,codex+term", "-w", "t")));
  const after = await room.panes();
  expect(after.map(({ handle, rect }) => ({ handle, rect }))).toEqual(
    before.map(({ handle, rect }) => ({ handle, rect })),
  );
  expect(after.map(({ pid }, index) => pid === before[index].pid)).toEqual([true, false, true]);
});

test("a restart keeps the pane and its hold on the tree", async ({ world }) => {
  const room = await launch(world, "claude", "-w", "t");
  const before = await room.pane("@claude");
  const [after] = (await room.request("agent.restart", { address: "@claude" })).panes;
  expect([after.id, processTable.one(before.pid)]).toEqual([before.id, undefined]);
  expect((await world.row("t")).holders).toEqual([{ pid: after.pid, label: "@claude#t" }]);
});

test("a launch can leave both the focus and its tree alone", async ({ world }) => {
  const room = await launch(world, "claude");
  const { path } = await world.json("worktree", "new", "t");
  const client = await attach(world);
  const tree = {
    name: "t",
    path,
    branch: "t",
    adminDir: `${world.repo}/.git/worktrees/t`,
    repoRoot: world.repo,
    reclaim: false,
  };
  const cell = { handle: "job", argv: ["cat"], cwd: path, env: world.env };
  await room.request("launch", { channel: "t", layout: { type: "cell", cell }, tree, focus: false });
  await client.sees("job");
  client.type("here\r");
  await room.shows("@claude", "claude got: here");
  expect(await room.request("pane.close", { address: "@job" })).toMatchObject({ notices: [] });
  expect(world.exists(path)).toBe(true);
});

test("a program that suspends itself at Ctrl-Z is woken, since no shell is there to do it", async ({ world }) => {
  world.script("claude", "stty raw; echo waiting; head -c1; kill -STOP $$; echo woken; exec cat");
  await launch(world, "claude");
  const client = await attach(world);
  await client.sees("waiting");
  client.type("\x1a");
  await client.sees("woken");
});

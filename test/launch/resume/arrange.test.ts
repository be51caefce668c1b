import { join } from "node:path";
import { processTable } from "../../../src/base/process-table/index.ts";
import { tabFormat } from "../../../src/room/saved-tabs.ts";
import { attach, dial, failWrites, launch } from "../../room/support.ts";
import { expect, test } from "../../support/test.ts";
import { PROJECT } from "../../support/world.ts";
import { addresses, chosenArgs, started } from "../panes.ts";

const COMMANDS = `[agents.commands]
migrate = 'until [ -e "$ROOT/go" ]; do sleep 0.05; done; echo ran >> "$ROOT/log"'
dev = 'trap "exit 0" TERM; echo serving; while :; do sleep 0.05; done'
`;

const TABS = "~/.rimz/rooms/*/tabs";

async function crash({ pid }) {
  process.kill(pid, "SIGKILL");
  await expect.poll(() => processTable.one(pid)).toBeUndefined();
}

async function finishMigration(world) {
  world.write("go", "");
  await expect.poll(async () => (await addresses(world)).join()).not.toContain("migrate");
}

const shapeOf = async (room) =>
  (await room.panes()).map(({ handle, channel, cwd, tab, rect, focused }) => ({
    handle,
    channel,
    cwd,
    tab,
    rect,
    focused,
  }));

test("a finished command, a closed pane and a closed tab stay away, however often the room dies", async ({ world }) => {
  world.config(COMMANDS);
  const room = await launch(world, "claude,codex,migrate+dev+term", "-w", "t");
  await launch(world, "gemini");
  await finishMigration(world);
  await world.json("agents", "stop", "@codex");
  await world.json("pane", "close", "@gemini");
  await room.send("@term", "exit");
  await expect.poll(() => addresses(world)).toEqual(["claude#t", "dev#t"]);
  for (const words of [[], ["#t"]]) {
    await world.json("agents", "resume", ...words);
    await crash(await dial(world));
    await world.json("agents", "resume", ...words);
    expect(await addresses(world)).toEqual(["claude#t", "dev#t"]);
  }
  expect(world.read("log")).toBe("ran\n");

  await world.json("agents", "claude,codex,migrate+dev+term", "-w", "t", "--resume");
  await expect.poll(() => world.read("log")).toBe("ran\nran\n");
});

test("splits, stacks, sizes, the focus and tabs of shells come back once, and nothing secret is stored", async ({
  world,
}) => {
  await world.sh("SECRET=hunter2 rimz agents claude,codex 'the hunter2 prompt' -w t --detach");
  await launch(world, "gemini");
  const client = await attach(world, { columns: 200, rows: 50 });
  for (const key of "1-s|Hc|1oK") client.command(key);
  await expect.poll(client.panes).toHaveLength(8);
  const before = await shapeOf(client);
  // Sizes are stored a moment after they change, and at once when a pane opens or the room stops.
  await world.json("server", "stop");
  expect((await world.run("grep", ["-r", "hunter2", join(world.home, ".rimz")])).exitCode).toBe(1);

  await Promise.all([1, 2].map(() => world.json("agents", "resume")));
  const room = await dial(world);
  expect(await shapeOf(room)).toEqual(
    expect.arrayContaining(before.map((pane) => ({ ...pane, tab: expect.anything() }))),
  );
  expect(await room.panes()).toHaveLength(8);
  await room.send("@term-4#t", 'echo "in $RIMZ_WORKTREE_NAME."');
  await room.shows("@term-4#t", "in t.");
});

test("a moved border and the order of tabs survive a crash", async ({ world }) => {
  await launch(world, "claude,codex");
  const client = await attach(world, { columns: 200, rows: 50 });
  client.command("c");
  await launch(world, "gemini");
  for (const key of "1L") client.command(key);
  await expect.poll(() => world.sh(`cat ${TABS}/*.json`)).toContain("percent");
  const before = await shapeOf(client);
  await crash(client);
  await world.json("agents", "resume");
  expect(await shapeOf(await dial(world))).toEqual(before);
});

test("the shell of an empty room comes back with its splits, and lone ones do not pile up", async ({ world }) => {
  const attachAndStop = async (...keys) => {
    const window = await world.window("rimz");
    await window.sees("@term");
    await window.press(...keys);
    await expect.poll(() => addresses(world)).toHaveLength(keys.length > 0 ? 2 : 1);
    await world.json("server", "stop");
  };
  await attachAndStop("C-Space", "|");
  await attachAndStop();
  await attachAndStop();
  await world.json("agents", "resume");
  expect((await world.json("pane", "list")).panes.map(({ tab }) => tab)).toEqual([1, 1, 2]);
});

test("shells are not opened in a later tree of the same name", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  const client = await attach(world);
  client.command("c");
  await expect.poll(client.panes).toHaveLength(2);
  await world.sh("rimz server stop; rimz worktree remove t; rimz worktree new t");
  expect(await world.failure("agents", "resume")).toMatchObject({ code: "NOT_FOUND" });
});

test("panes that are killed just before the server keep their places, trees and messages", async ({ world }) => {
  world.script("claude", "while :; do echo working; sleep 0.05; done");
  const room = await launch(world, "claude=30,term", "-w", "t");
  await room.request("message.send", { address: "@claude", text: "later" });
  const before = await shapeOf(room);
  for (const { pid } of await room.panes()) process.kill(pid, "SIGHUP");
  await expect.poll(room.panes).toEqual([]);
  await crash(room);
  await world.json("agents", "resume");
  expect(await shapeOf(await dial(world))).toEqual(before);
  expect((await world.json("message", "list")).messages).toMatchObject([{ state: "queued" }]);
});

test("a command that leaves politely when it is signalled with the server has not finished", async ({ world }) => {
  world.config(COMMANDS);
  const room = await launch(world, "dev");
  await room.shows("@dev", "serving");
  const { pid } = await room.pane("@dev");
  // The server is not frozen meanwhile: on waking, any of its threads may take the signal, and be slow to pass it on.
  for (const target of [room.pid, pid]) process.kill(target, "SIGTERM");
  await room.closed;
  await world.json("agents", "resume");
  expect(await addresses(world)).toEqual(["dev#app"]);
});

test("a pane that is killed in a room that lives on has ended", async ({ world }) => {
  const room = await launch(world, "claude,codex");
  process.kill((await room.pane("@codex")).pid, "SIGKILL");
  await expect.poll(() => world.sh(`cat ${TABS}/*.json`)).toMatch(/"ended": \[\s*\{/);
  await crash(room);
  await world.json("agents", "resume");
  expect(await addresses(world)).toEqual(["claude#app"]);
});

test("naming a channel brings back the agents that were stopped last, and no finished command", async ({ world }) => {
  world.config(COMMANDS);
  await launch(world, "claude,codex,gemini,migrate", "-w", "t");
  await world.json("pane", "close", "@gemini");
  await world.json("agents", "stop", "@all#t");
  await finishMigration(world);
  await expect.poll(async () => (await world.rimz("worktree", "restore", "t")).exitCode).toBe(0);
  expect((await world.failure("agents", "resume")).hint).toContain("rimz agents resume '#t'");
  await world.json("agents", "resume", "#t");
  expect(await addresses(world)).toEqual(["claude#t", "codex#t"]);
});

test("a closed tab stays closed while its channel has another agent", async ({ world }) => {
  await launch(world, "claude", "-w", "t");
  await launch(world, "codex", "-w", "t");
  await world.sh("rimz agents stop @codex; rimz server stop; rimz agents resume '#t'");
  expect(await addresses(world)).toEqual(["claude#t"]);
});

test("a stopped team comes back whole, by its channel or beside the panes that outlived it", async ({ world }) => {
  world.config(`${COMMANDS}[agents.teams.crew]\nlayout = "claude,codex,dev,migrate"`);
  const crew = ["claude#app", "codex#app", "dev#app"];
  await launch(world, "crew");
  await finishMigration(world);
  await world.sh("rimz teams stop crew; rimz agents resume '#app'");
  expect(await addresses(world)).toEqual(crew);

  const client = await attach(world);
  client.command("|");
  await expect.poll(client.panes).toHaveLength(4);
  for (const between of ["true", "rimz server stop"]) {
    await world.sh(`rimz teams stop crew; ${between}; rimz teams resume crew`);
    expect(await addresses(world)).toEqual([...crew, "term#app"]);
  }
  expect(world.read("log")).toBe("ran\n");
});

test("on a full disk the room goes on, and a command that finished meanwhile is not run again", async ({ world }) => {
  world.config(COMMANDS);
  const room = await launch(world, "claude,migrate");
  await failWrites(world, room);
  await finishMigration(world);
  await room.send("@claude", "hello");
  await room.shows("@claude", "got: hello");
  await crash(room);
  expect((await world.rimz("agents", "resume")).stderr).toContain("@migrate#app may have finished");
  expect([await addresses(world), world.read("log")]).toEqual([["claude#app"], "ran\n"]);
});

test("what a full disk kept from being stored is stored once there is space", async ({ world }) => {
  const room = await launch(world, "claude,codex");
  const freeSpace = await failWrites(world, room);
  await world.json("agents", "stop", "@codex");
  await freeSpace();
  await expect.poll(() => world.sh(`ls ${TABS}`)).not.toContain("outdated");
  await crash(room);
  await world.json("agents", "resume");
  expect(await addresses(world)).toEqual(["claude#app"]);
});

test("a launch with no tab record comes back, less the commands that may have finished", async ({ world }) => {
  world.config(COMMANDS);
  await launch(world, "claude,migrate+term", "-w", "t");
  const [, id] = (await started(world, "claude")).args;
  await world.sh(`rimz server stop; rm -r ${TABS} "$ROOT/claude.args"`);
  expect((await world.rimz("agents", "resume")).stderr).toContain("-w t --resume` runs it");
  expect(await addresses(world)).toEqual(["claude#t", "term#t"]);
  expect(chosenArgs((await started(world, "claude")).args)).toEqual(["--resume", id]);
});

test("a tab record of version 1 opens", () => {
  expect(tabFormat.read(join(PROJECT, "test/fixtures/records/tab.json"))).toMatchObject({
    ended: [{ member: "migrate", batch: null }, { member: "dev" }],
    layout: { parts: [{ cell: { member: "claude" }, percent: 62.5 }, { cell: { member: null } }] },
  });
});

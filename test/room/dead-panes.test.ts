import { processTable } from "../../src/base/process-table/index.ts";
import { expect, test } from "../support/test.ts";
import { attach, launch } from "./support.ts";

/** Counts its runs, exits with the code that it is sent, and with 0 at Ctrl-C as many servers do. */
const DEV = `#!/bin/bash
trap 'exit 0' INT
echo "$RIMZ_PORT" >> "$ROOT/runs"; echo "run $(grep -c '' "$ROOT/runs") listens"
read -r code; echo "last words"; exit "$code"`;

function install(world) {
  world.program("serve", DEV);
  world.config('[agents.commands]\ndev = "exec serve"\nbroken = "echo the port is taken; exit 3"\n');
}

const wait = (...args) => ["pane", "wait", ...args, "--timeout", "20s"];

test("a command that fails, is interrupted or is killed keeps its pane, and runs again", async ({ world }) => {
  install(world);
  const room = await launch(world, "claude,dev", "-w", "t");
  const events = [];
  room.on("event", ({ type, handle, status, exitCode }) => handle === "dev" && events.push([type, status ?? exitCode]));
  await room.request("events.subscribe", {});
  await room.shows("@dev", "run 1 listens");
  const waiting = world.failure(...wait("@dev", "--text", "never"));
  await room.send("@dev", "3");
  expect(await waiting).toMatchObject({ exitCode: 3, message: expect.stringContaining("exited with 3") });
  expect(await room.pane("@dev")).toMatchObject({ status: "exited", exitCode: 3, pid: 0 });
  await room.shows("@dev", "last words\nrimz: exited with 3; Enter runs it again");
  await expect.poll(async () => (await world.row("t")).holders.map(({ label }) => label)).toEqual(["@claude#t"]);
  expect(await world.failure("pane", "send", "@dev", "text")).toMatchObject({
    hint: expect.stringContaining("restart"),
  });

  await room.send("@dev", "");
  await room.shows("@dev", "run 2 listens");
  expect(events).toEqual([
    ["pane.exited", 3],
    ["pane.status", "exited"],
    ["pane.status", "running"],
  ]);
  expect(await room.capture("@dev")).toContain("last words");
  const old = room.request("pane.wait", { address: "@dev", text: "run 1", timeoutMs: 0 });
  await expect(old).rejects.toMatchObject({ code: "TIMEOUT" });

  const { pid } = await room.pane("@dev");
  await world.json("pane", "restart", "@dev");
  expect(processTable.one(pid)).toBeUndefined();
  await room.shows("@dev", "run 3 listens");
  expect((await world.row("t")).holders.map(({ label }) => label).sort()).toEqual(["@claude#t", "@dev#t"]);
  await room.request("pane.send", { address: "@dev", text: "\x03" });
  await expect.poll(() => room.pane("@dev")).toMatchObject({ exitCode: 0, reason: "interrupted" });

  await world.json("agents", "claude,dev", "-w", "t");
  await room.shows("@dev", "run 4 listens");
  expect((await room.panes()).map(({ handle }) => handle)).toEqual(["claude", "dev"]);
  process.kill((await room.pane("@dev")).pid, "SIGKILL");
  await expect.poll(() => room.pane("@dev")).toMatchObject({ exitCode: 137 });

  room.close();
  expect((await world.json("pane", "close", "@claude")).notices.join()).toContain("removed");
  await expect.poll(() => world.json("server", "status")).toMatchObject({ running: false });
});

test("a dead pane is not resumed, unless it has been run again, and one that succeeds closes", async ({ world }) => {
  install(world);
  const handlesAfterResume = async () => {
    await world.sh("rimz server stop; rimz agents resume");
    return (await world.json("pane", "list")).panes.map(({ handle }) => handle);
  };
  const room = await launch(world, "claude,dev,broken+term", "-w", "t");
  await room.send("@term", "exit 1");
  await room.send("@dev", "1");
  await room.becomes("@dev", "exited");
  await room.becomes("@broken", "exited");
  await expect.poll(room.panes).toHaveLength(3);
  await world.json("pane", "restart", "@dev");
  expect(await handlesAfterResume()).toEqual(["claude", "dev"]);
  await world.json("pane", "send", "@dev", "0", "--enter");
  await expect.poll(async () => (await world.json("pane", "list")).panes).toHaveLength(1);
});

test("a tree's only pane stays dead while a client looks, and never runs in a later tree", async ({ world }) => {
  install(world);
  const room = await launch(world, "dev", "-w", "t");
  const client = await attach(world);
  await client.sees("run 1 listens");
  client.type("\x03");
  await client.sees("× exited · interrupted");
  client.type("\x1b[200~pasted\r\x1b[201~\x03");
  await client.sees("Enter runs @dev#t again");
  client.type("\r");
  await client.sees("run 2 listens");
  client.type("7\r");
  await client.sees("× exited · code 7");

  await expect.poll(async () => (await world.json("worktree", "sweep")).removed).toHaveLength(1);
  await world.json("worktree", "new", "t");
  client.type("\r");
  await client.sees("tree t has been removed");
  client.command("|");
  expect(await client.panes()).toHaveLength(1);
  client.close();
  await expect.poll(room.panes).toEqual([]);
  expect(world.exists(world.tree("t"))).toBe(true);
});

test("a command that fails before its client has attached is shown, and closing it checks the tree", async ({
  world,
}) => {
  install(world);
  const window = await world.window("rimz agents broken -w t; echo back-$?");
  await window.sees("rimz: exited with 3; Enter runs it again");
  await window.sees("the port is taken");
  world.write(world.tree("t", "draft"), "");
  await window.press("C-Space", "x");
  await window.sees("The last pane of t has closed");
  await window.type("keep");
  await window.sees("back-0");
});

test("the main checkout has one block of ports, for launches and the first shell", async ({ world }) => {
  install(world);
  const window = await world.window("rimz attach");
  await window.sees("@term#app");
  await window.type('echo "$RIMZ_PORT" > "$ROOT/shell"');
  await expect.poll(() => world.read("shell")).toMatch(/^\d+\n$/);
  const { port } = await world.json("worktree", "new", "t");
  await world.json("agents", "dev", "--detach");
  await expect.poll(() => world.read("runs")).toBe(world.read("shell"));
  expect(Number(world.read("shell"))).not.toBe(port);
});

test("pane wait takes several panes, for all or any", async ({ world }) => {
  install(world);
  const room = await launch(world, "claude,codex,broken");
  const any = world.rimz(...wait("@broken", "@claude", "@codex", "--any", "--text", "got: go"));
  const all = world.json(...wait("@claude", "@codex", "--text", "got: go"));
  await room.send("@codex", "go");
  expect(await any).toMatchObject({ exitCode: 0, stdout: "@codex#app" });
  const late = await world.failure("pane", "wait", "@codex", "@claude", "--text", "got: go", "--timeout", "1s");
  expect(late).toMatchObject({ code: "TIMEOUT", message: expect.stringContaining("@claude") });
  await room.send("@claude", "go");
  expect(await all).toMatchObject({ pane: { handle: "claude" }, panes: [{ handle: "claude" }, { handle: "codex" }] });
  expect(await world.failure(...wait("@all", "--text", "got: go"))).toMatchObject({ exitCode: 3 });
  expect(await world.failure(...wait("@codex", "@nobody", "--any", "--text", "go"))).toMatchObject({ exitCode: 3 });
});

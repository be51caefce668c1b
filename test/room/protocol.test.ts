import { once } from "node:events";
import { mkdirSync, rmSync, statSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { MAX_REQUEST_LENGTH } from "../../src/room/limits.ts";
import { expect, test } from "../support/test.ts";
import { launch, REPORT } from "./support.ts";

test("the socket is the owner's alone, at any length of RIMZ_HOME", async ({ world }) => {
  for (const home of ["short", "long-".repeat(40)]) {
    world.env.RIMZ_HOME = join(world.root, home);
    const room = await launch(world, "claude");
    const { socket } = room.paths;
    expect([statSync(socket).mode & 0o777, statSync(dirname(socket)).mode & 0o777]).toEqual([0o600, 0o700]);
    expect(await room.panes()).toHaveLength(1);
    await world.json("server", "stop");
    expect(world.exists(socket)).toBe(false);
  }
});

test("racing starts yield one server, which replaces a deleted socket", async ({ world }) => {
  const rooms = await Promise.all([1, 2, 3, 4].map(() => launch(world, "claude")));
  expect(new Set(rooms.map(({ pid }) => pid)).size).toBe(1);
  rmSync(rooms[0].paths.socket);
  await expect.poll(async () => (await world.json("pane", "list")).panes).toHaveLength(4);
});

test("a malformed request gets its JSON-RPC error, and the room works on", async ({ world }) => {
  const room = await launch(world, "claude");
  const socket = createConnection(room.paths.socket).on("error", () => {});
  const answers = createInterface({ input: socket })
    .on("error", () => {})
    [Symbol.asyncIterator]();
  const errorFor = async (line) => {
    socket.write(line);
    return JSON.parse((await answers.next()).value).error.code;
  };
  const call = (method, params) => `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`;
  expect(await errorFor("{oops\n")).toBe(-32700);
  expect(await errorFor("null\n")).toBe(-32600);
  expect(await errorFor(call("constructor"))).toBe(-32601);
  expect(await errorFor(call("attach", { size: { columns: -1, rows: "many" } }))).toBe(-32602);
  expect(await errorFor(call("pane.close", { address: "@nobody" }))).toBe(-32000);
  expect(await errorFor("x".repeat(MAX_REQUEST_LENGTH + 1))).toBe(-32600);
  await room.send("@claude", "hello");
  await room.shows("@claude", "claude got: hello");
});

test.for([
  [1, "an older rimz"],
  [99, "a newer rimz, with protocol 99"],
])("a server of protocol %i and no revision is named, and asked nothing more", async ([protocol, age], { world }) => {
  const { socket } = await world.json("server", "status");
  const asked = [];
  mkdirSync(dirname(socket), { recursive: true, mode: 0o700 });
  const server = createServer((peer) =>
    createInterface({ input: peer }).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      asked.push(method);
      peer.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: { protocol, pid: process.pid } })}\n`);
    }),
  );
  await once(server.listen(socket), "listening");
  const failure = await world.failure("pane", "list");
  const { checks } = JSON.parse((await world.rimz("doctor", "--json")).stdout);
  server.close();
  expect(failure.message).toContain(`${age}; \`rimz server restart\``);
  expect(checks.find(({ name }) => name === "room")).toMatchObject({ level: "warning", detail: failure.message });
  expect(asked).toEqual(["hello", "hello"]);
});

test("capture and wait see text that has scrolled away, and a status that passed in a moment", async ({ world }) => {
  world.script(
    "claude",
    `${REPORT} printf '\\033[31mfirst\\033[0m\\n'; seq 300; report idle; read -r; report blocked; report idle; exec cat`,
  );
  const room = await launch(world, "claude");
  await world.json("pane", "wait", "@claude", "--text", "300");
  await world.json("pane", "wait", "@claude", "--text", "first");
  expect((await world.rimz("pane", "capture", "@claude")).stdout).not.toContain("first");
  expect((await world.rimz("pane", "capture", "@claude", "--scrollback")).stdout).toMatch(/^first\n1\n2\n[^]*\n300$/);

  const blocked = room.request("pane.wait", { address: "@claude", status: ["blocked"] });
  await room.send("@claude", "");
  expect((await blocked).pane.status).toBe("blocked");
  expect(await world.failure("pane", "wait", "@claude", "--text", "never", "--timeout", "100ms")).toMatchObject({
    exitCode: 1,
    code: "TIMEOUT",
  });
  expect(await world.failure("pane", "wait", "@claude", "--status", "idel")).toMatchObject({ exitCode: 2 });
});

test("a wait ends when its pane closes", async ({ world }) => {
  const room = await launch(world, "claude");
  const waits = Promise.allSettled(
    [{ status: ["exited"] }, { text: "never" }].map((wanted) =>
      room.request("pane.wait", { address: "@claude", ...wanted }),
    ),
  );
  await room.request("pane.close", { address: "@claude" });
  expect(await waits).toMatchObject([{ status: "fulfilled" }, { reason: { code: "NOT_FOUND" } }]);
});

test("events tell a pane's whole life, as JSON lines", async ({ world }) => {
  world.script("claude", `${REPORT} report idle; read -r; report done; exit 3`);
  const events = world.rimz("events");
  await expect.poll(async () => (await world.json("server", "status")).running).toBe(true);
  const room = await launch(world, "claude", "-w", "t");
  await room.send("@claude", "");
  await room.becomes("@claude", "exited");
  await world.json("pane", "close", "@claude");
  await world.json("server", "stop");
  const { exitCode, stdout } = await events;
  expect(exitCode).toBe(0);
  expect(stdout.split("\n").map((line) => JSON.parse(line))).toMatchObject([
    { schemaVersion: 1, type: "pane.opened", handle: "claude", channel: "t" },
    { type: "pane.status", status: "idle" },
    { type: "pane.status", status: "done" },
    { type: "pane.exited", exitCode: 3 },
    { type: "pane.status", status: "exited" },
    { type: "pane.closed" },
    { type: "tree.removed", name: "t" },
    { type: "server.stopping" },
  ]);
});

test("a launch with a field that the room does not know is accepted", async ({ world }) => {
  const room = await launch(world, "claude");
  const cell = { handle: "cat", argv: ["/bin/cat"], cwd: world.repo, env: {} };
  const request = { channel: "old", layout: { type: "cell", cell }, focus: false, standby: true };
  expect((await room.request("launch", request)).panes).toMatchObject([{ handle: "cat", opened: true }]);
});

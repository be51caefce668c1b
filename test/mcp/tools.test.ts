import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { shows, started } from "../launch/panes.ts";
import { CONFIG } from "../sandbox/agent.ts";
import { MODES, testIn } from "../sandbox/confined.ts";
import { describe, expect, test } from "../support/test.ts";
import { BIN, PROJECT } from "../support/world.ts";
import { installClient } from "./client.ts";

const handlesIn = ({ text }) => JSON.parse(text).agents.map(({ handle }) => handle);
const recipients = async (world) =>
  (await world.json("message", "list")).messages.map(({ handle, channel }) => `${handle}#${channel}`);

test("an agent lists and messages the agents of its channel, and no others", async ({ world }) => {
  const call = installClient(world);
  await world.json("agents", "claude,codex+term", "-w", "t");
  const { panes } = await world.json("agents", "codex,opencode", "-w", "u");
  const message = (to, text = "hello") => call("@claude", "message", { to, text });

  expect(JSON.parse((await call("@claude", "agents")).text)).toMatchObject({
    channel: "t",
    agents: [
      { handle: "claude", kind: "claude", you: true },
      { handle: "codex", kind: "codex", status: expect.any(String), you: false },
    ],
  });
  for (const to of ["@codex#u", "@all#u", "@opencode", panes[0].id, "@term", "@claude", ""])
    expect(await message(to), to).toEqual({ isError: true, text: expect.stringMatching(/hint: .*#t: @codex$/) });
  expect(await message("@codex", " \x1b")).toMatchObject({ isError: true, text: expect.stringContaining("empty") });
  expect(await call("@claude", "message", { to: "@codex" })).toMatchObject({ isError: true });

  expect(await message("@all", "!make")).toMatchObject({ isError: false });
  await shows(world, "@codex#t", "codex got: From claude: !make");
  await world.sh("rimz worktree rename t login");
  expect(await message("codex#t")).toMatchObject({ isError: false });
  expect(await recipients(world)).toEqual([expect.stringMatching(/^codex#(t|login)$/), "codex#login"]);
});

test("outside a pane, or on another channel than its pane's, the tools say why they do nothing", async ({ world }) => {
  const { panes } = await world.json("agents", "claude,codex", "-w", "t");
  const clientInfo = { name: "test", version: "1" };
  const requests = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { id: 2, method: "tools/call", params: { name: "message", arguments: { to: "@codex", text: "hi" } } },
  ];
  for (const env of [{}, { RIMZ_ROOM: world.repo, RIMZ_PANE: panes[0].id, RIMZ_CHANNEL: "headless" }]) {
    const server = world.run("rimz", ["mcp"], { stdin: "pipe", env });
    let output = "";
    server.stdout.on("data", (chunk) => (output += chunk));
    server.stdin.write(
      `not json\n${requests.map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join("")}`,
    );
    await expect.poll(() => output).toContain("not in a pane of a running room");
    server.stdin.end();
    expect((await server).exitCode).toBe(0);
  }
  expect(await recipients(world)).toEqual([]);
});

test("each of several agents is given the server in its own way, and one alone is not", async ({ world }) => {
  world.env.OPENCODE_CONFIG_CONTENT = '{"permission":{"*":"ask"},"mcp":{"docs":{"type":"remote"}}}';
  await world.json("agents", "claude,term", "-w", "t");
  expect((await started(world, "claude")).args.join()).not.toContain("mcp");

  await world.json("agents", "codex,opencode", "-w", "t");
  const { args } = await started(world, "codex");
  expect(parse(args.find((word) => word.startsWith("mcp_servers"))).mcp_servers.rimz).toMatchObject({
    command: process.execPath,
    args: [BIN, "mcp"],
    env_vars: expect.arrayContaining(["RIMZ_HOME", "RIMZ_ROOM", "RIMZ_PANE", "RIMZ_CHANNEL"]),
  });
  const given = (await started(world, "opencode")).env.OPENCODE_CONFIG_CONTENT;
  const { mcp, permission } = JSON.parse(given);
  expect(mcp).toEqual({ docs: { type: "remote" }, rimz: { type: "local", command: [process.execPath, BIN, "mcp"] } });
  expect(Object.keys(permission)).toEqual(["*", "rimz_message", "rimz_agents"]);
  expect(await world.sh("git -C $TREES/t status --porcelain --ignored; ls -A ~")).toBe(".gitconfig\n.rimz");

  world.script("opencode", 'printf %s "$OPENCODE_CONFIG_CONTENT"');
  const child = await world.run("rimz", ["agents", "opencode", "go", "-p"], {
    env: { OPENCODE_CONFIG_CONTENT: given },
  });
  expect(child.stdout).not.toMatch(/"rimz(_\w+)?":/);
  expect(child.stdout).toContain('"docs"');
});

test("only the server's own program holds the SDK", () => {
  const holdsSdk = (name) => readFileSync(join(PROJECT, `dist/js/${name}.bundle.js`), "utf8").includes("tools/call");
  expect(["mcp", "rimz", "room-server", "confine"].filter(holdsSdk)).toEqual(["mcp"]);
});

describe.each(MODES)("in %s", (mode) => {
  testIn(mode)("the tools reach only the confined agents of the tree", async ({ world }) => {
    world.config(CONFIG);
    const call = installClient(world);
    await world.json("agents", "claude:a,claude:b", "-w", "t", "--isolation", mode);
    await world.json("agents", "codex:outsider", "--channel", "t");
    await shows(world, "@b", "answer 0");

    expect(handlesIn(await call("@a", "agents"))).toEqual(["a", "b"]);
    expect(await call("@a", "message", { to: "@outsider", text: "hi" })).toMatchObject({ isError: true });
    await call("@a", "message", { to: "@all", text: "hi" });
    await shows(world, "@b", "heard: From a: hi");
    expect(await recipients(world)).toEqual(["b#t"]);
    await world.json("server", "stop");
  });
});

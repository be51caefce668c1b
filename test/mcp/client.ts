// A stand-in agent that talks to the MCP server which its launch gave it, as Claude Code's flag describes it.
const SCRIPT = `
const flag = process.argv.find((word) => word.startsWith("--mcp-config="));
const { command, args } = JSON.parse(flag.replace(/^[^=]*=/, "")).mcpServers.rimz;
const server = require("child_process").spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\\n");
const lines = (input) => require("readline").createInterface({ input });
const clientInfo = { name: "stand-in", version: "1" };
send({ id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } });
lines(server.stdout).on("line", (line) => {
  const { id, result, error } = JSON.parse(line);
  if (id === 0) send({ method: "notifications/initialized" });
  console.log("answer " + id + ": " + JSON.stringify(result ?? error) + " end");
});
lines(process.stdin).on("line", (line) => (line.startsWith("{") ? send(JSON.parse(line)) : console.log("heard: " + line)));
`;

/** Makes `claude` such an agent. The function that this returns has the one at `address` call a tool. */
export function installClient(world) {
  world.program("claude", `#!/usr/bin/env node\n${SCRIPT}`);
  let calls = 0;
  return async (address, name, input = {}) => {
    const id = ++calls;
    const request = JSON.stringify({ id, method: "tools/call", params: { name, arguments: input } });
    await world.json("pane", "wait", address, "--text", "answer 0", "--timeout", "60s");
    await world.json("pane", "send", address, request, "--enter");
    await world.json("pane", "wait", address, "--text", `answer ${id}:`, "--timeout", "60s");
    const { stdout } = await world.rimz("pane", "capture", address, "--scrollback");
    const { content, isError = false } = JSON.parse(
      new RegExp(`answer ${id}: (.*?) end`).exec(stdout.replaceAll("\n", ""))[1],
    );
    return { text: content[0].text, isError };
  };
}

// A confined agent's `rimz mcp` is only a pipe. The server runs here on the host, and reaches its confined neighbours.
import { spawn } from "node:child_process";
import { createServer, type Server } from "node:net";
import { pipeline } from "node:stream";
import { ownProgram } from "../../base/paths.ts";
import type { TreePaths } from "../paths.ts";

export function createToolRelay({ adminDir }: TreePaths, signal: AbortSignal): Server {
  const [node, script] = ownProgram("mcp");
  const env = { ...process.env, RIMZ_CONFINED_TO: adminDir };
  const relay = createServer((socket) => {
    // Not execa, whose loading would slow the start of every confined program.
    const server = spawn(node, [script], { cwd: "/", env, signal, stdio: ["pipe", "pipe", "ignore"] });
    server.on("error", () => socket.destroy());
    socket.on("close", () => server.kill());
    pipeline(socket, server.stdin, () => {});
    pipeline(server.stdout, socket, () => {});
  });
  relay.maxConnections = 4;
  return relay;
}

// The host's half of a confined program's network. config/sandbox/bridge.cjs is the half inside.
import { writeFileSync } from "node:fs";
import { createServer, type Server } from "node:net";
import { join } from "node:path";
import { addAbortSignal } from "node:stream";
import { PORTS_PER_TREE } from "../../base/ports.ts";
import type { ConfinedCommand } from "../confine.ts";
import { portsFolder } from "../paths.ts";
import { runFolder } from "../state-folder.ts";
import { type HostRule, LOOPBACK_NAMES } from "./hosts.ts";
import { LOOPBACK_ADDRESSES } from "./route.ts";
import { connectToAny, splice } from "./sockets.ts";
import { publishTreePorts } from "./tree-ports.ts";

/** Nothing inside has the right to listen below it. */
const FIRST_UNPRIVILEGED_PORT = 1024;

/** Returns the servers that must listen in the run's folder, by the name of their socket. */
export async function openNetwork(
  { tree, isolation }: ConfinedCommand,
  runId: string,
  listed: HostRule[],
  signal: AbortSignal,
): Promise<[name: string, server: Server][]> {
  const first = Number(process.env.RIMZ_PORT);
  const treePorts = first > 0 ? Array.from({ length: PORTS_PER_TREE }, (_, offset) => first + offset) : [];
  // One of the tree's ports stays free inside even if it is listed: its server may be either side's.
  const hostPorts = [...new Set(listed.filter(isForwardable).map(({ port }) => Number(port)))].filter(
    (port) => !treePorts.includes(port),
  );
  // A container's programs share one network, so they reach each other already.
  const settings = { treePorts, hostPorts, mirror: isolation.mode === "sandbox" };
  writeFileSync(join(runFolder(tree.adminDir, runId), "network.json"), JSON.stringify(settings));
  publishTreePorts(portsFolder(tree.adminDir), runId, treePorts, signal);

  const { createProxy } = await import("./proxy.ts");
  return [
    ["proxy.sock", createProxy({ firewall: isolation.firewall, listed }, process.env, signal)],
    ...hostPorts.map((port): [string, Server] => [`${port}.sock`, forwardToHost(port, signal)]),
  ];
}

/** The names that skip the proxy, and so mean the program's own loopback. */
export function bypassedHosts(listed: HostRule[]): string[] {
  return LOOPBACK_NAMES.filter((name) => listed.every((rule) => rule.host !== name || isForwardable(rule)));
}

/** Whether the host's port can stand on the loopback inside, where even a client that skips the proxy finds it. */
function isForwardable({ host, port = 0 }: HostRule): boolean {
  return LOOPBACK_NAMES.includes(host) && port >= FIRST_UNPRIVILEGED_PORT;
}

function forwardToHost(port: number, signal: AbortSignal): Server {
  return createServer({ allowHalfOpen: true }, (client) => {
    addAbortSignal(signal, client).on("error", () => {});
    connectToAny(LOOPBACK_ADDRESSES, port, signal).then(
      (server) => splice(client, server),
      () => client.destroy(),
    );
  });
}

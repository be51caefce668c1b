// Makes a confined server answer on the host. For each of the tree's ports that has a server inside,
// config/sandbox/bridge.cjs keeps a socket named PORT.RUN in the tree's ports folder.
import { constants, fstatSync, unlinkSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { addAbortSignal } from "node:stream";
import { entriesIn, openFile } from "../../base/files.ts";
import { LOOPBACK_ADDRESSES } from "./route.ts";
import { splice } from "./sockets.ts";

const WATCH_INTERVAL_MS = 100;

/** Linux's flag for a handle that only names a file. Node has no constant for it. */
const O_PATH = 0o10_000_000;

/** A port is held only while a server inside has it, so the user can run their own on the others. */
export function publishTreePorts(folder: string, runId: string, ports: number[], signal: AbortSignal): void {
  const listeners = new Map<string, Server>();
  const keep = (host: string, port: number, isServed: boolean) => {
    const key = `${host} ${port}`;
    if (isServed === listeners.has(key)) return;
    listeners.get(key)?.close();
    if (listeners.delete(key)) return;
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) =>
      passInside(addAbortSignal(signal, client), join(folder, `${port}.${runId}`)),
    );
    // Somebody else has the port, so the next look tries again.
    server.on("error", () => server.listening || listeners.delete(key));
    listeners.set(key, server.listen({ host, port }));
  };
  const follow = (names: string[]) => {
    for (const port of ports)
      for (const host of LOOPBACK_ADDRESSES) keep(host, port, names.includes(`${port}.${runId}`));
  };
  const timer = setInterval(() => follow(socketsIn(folder)), WATCH_INTERVAL_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    follow([]);
  });
}

/** Until its sockets are gone, the tree's other programs take a run's ports to be in use. */
export function releaseTreePorts(folder: string, runId: string): void {
  try {
    for (const name of socketsIn(folder)) if (name.endsWith(`.${runId}`)) unlinkSync(join(folder, name));
  } catch {
    // A program has made the folder read-only, which harms only its own tree's ports.
  }
}

const socketsIn = (folder: string) => entriesIn(folder).flatMap((entry) => (entry.isSocket() ? entry.name : []));

/** A confined program can put a link to one of the host's sockets at `path`, so the file is held and checked first. */
function passInside(client: Socket, path: string): void {
  client.on("error", () => {});
  try {
    // Node connects to a socket file before `connect` returns.
    using file = openFile(path, O_PATH | constants.O_NOFOLLOW);
    if (!fstatSync(file.fd).isSocket()) return void client.destroy();
    splice(client, connect({ path: `/proc/self/fd/${file.fd}`, allowHalfOpen: true }));
  } catch {
    client.destroy();
  }
}

// Where a room keeps its files.
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { RimzError } from "../base/errors.ts";
import { rimzHome } from "../base/paths.ts";
import { digest } from "../base/text.ts";

export interface RoomPaths {
  root: string;
  folder: string;
  socket: string;
  log: string;
  /** Held by the server for as long as it lives. */
  lock: string;
}

/** macOS allows a socket's path 103 bytes, and Node cuts a longer one short without a word. */
const LONGEST_SOCKET_PATH = 100;

export function roomPaths(root: string): RoomPaths {
  const label = basename(root)
    .replace(/[^\w.-]/g, "_")
    .slice(0, 20);
  return { root, ...filesOfRoom(join(rimzHome(), "rooms", `${label}-${digest(root)}`)) };
}

export function filesOfRoom(folder: string): Omit<RoomPaths, "root"> {
  const beside = join(folder, "socket");
  // Not $TMPDIR: every client must arrive at the same path, whatever its environment.
  const socket =
    Buffer.byteLength(beside) <= LONGEST_SOCKET_PATH ? beside : `/tmp/rimz-${process.getuid?.()}/${digest(folder)}`;
  return { folder, socket, log: join(folder, "server.log"), lock: join(folder, "server.lock") };
}

export function makePrivateFolders(paths: RoomPaths): void {
  for (const folder of [paths.folder, dirname(paths.socket)]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    requireOwn(folder);
    chmodSync(folder, 0o700);
  }
}

/** A launch sends its whole environment down the socket, so nobody else may be able to put one there. */
export function requireOwn(folder: string): void {
  const entry = lstatSync(folder, { throwIfNoEntry: false });
  if (!entry || (entry.isDirectory() && entry.uid === process.getuid?.())) return;
  throw new RimzError(
    "ERROR",
    `${folder} is not a folder of your own`,
    "remove it, or set RIMZ_HOME to another, short path",
  );
}

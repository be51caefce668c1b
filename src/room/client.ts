// The way into a room: find it, start it if need be, and talk to it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { createConnection } from "node:net";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { hasCode, RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { lockOwner, withLock } from "../base/lock.ts";
import { outsideAnyPane, ownProgram } from "../base/paths.ts";
import { processTable } from "../base/process-table/index.ts";
import { givenRoot, realFolder, workingFolder } from "../base/working-folder.ts";
import { gitDirOf } from "../git/checkout.ts";
import { findRepository } from "../git/repository.ts";
import { rememberRoom } from "./known-rooms.ts";
import { makePrivateFolders, requireOwn, roomPaths, type RoomPaths } from "./paths.ts";
import type { Caller, PaneInfo, Results, WorkEvent } from "./protocol.ts";
import { RoomClient } from "./rpc/connection.ts";
import { PROTOCOL_VERSION, SERVER_REVISION } from "./rpc/wire.ts";

export type { RoomClient };

const GREETING_PATIENCE_MS = 30_000;
const ANNOUNCING_MS = 2000;

/** The root of the room whose pane this process runs in, if it runs in one. */
export function enclosingRoom(): string | undefined {
  return (process.env.RIMZ_PANE && process.env.RIMZ_ROOM) || undefined;
}

/** The room that a command means: that of --root, else the one it runs in, else the repository's, else the directory's. */
export async function findRoomRoot(): Promise<string> {
  const enclosing = givenRoot() === undefined ? enclosingRoom() : undefined;
  return enclosing ?? (await findRepository(workingFolder()))?.root ?? realFolder();
}

/** The room of `root`, or undefined if none is running. The caller closes it, unless `signal` does so first. */
export async function connect(
  root: string,
  { anyVersion, signal }: { anyVersion?: boolean; signal?: AbortSignal | undefined } = {},
): Promise<RoomClient | undefined> {
  const paths = roomPaths(root);
  requireOwn(dirname(paths.socket));
  const socket = createConnection({ path: paths.socket, signal });
  try {
    await once(socket, "connect");
  } catch (error) {
    if (hasCode(error, "ENOENT", "ECONNREFUSED", "ENOTSOCK", "ECONNRESET")) return undefined;
    if (!hasCode(error, "EPERM", "EACCES")) throw error;
    const hint =
      "an agent's own sandbox can block it: run this command outside the sandbox, asking for approval if need be";
    throw new RimzError("ERROR", `the room's socket ${paths.socket} cannot be reached from here`, hint);
  }
  const room = new RoomClient(socket, paths);
  const server = await greet(room, callerIn(root)).catch((error: unknown) => {
    // A room that has just emptied hangs up on whoever arrives as it leaves.
    if (socket.destroyed) return undefined;
    room.close();
    throw error;
  });
  if (!server) return undefined;
  room.mismatch = mismatchWith(server);
  if (!room.mismatch || anyVersion) return room;
  room.close();
  throw room.mismatch;
}

function mismatchWith({ protocol, revision }: Results["hello"]): RimzError | undefined {
  if (protocol === PROTOCOL_VERSION && revision >= SERVER_REVISION) return undefined;
  const age = protocol > PROTOCOL_VERSION ? `a newer rimz, with protocol ${protocol}` : "an older rimz";
  return new RimzError(
    "ERROR",
    `this room runs ${age}; \`rimz server restart\` moves it onto this one`,
    "its panes run on until then, and that command waits for the agents that are at work",
  );
}

/** None if the room is not running. It is never started for a question. */
export async function listPanes(root?: string, { lifeMs }: { lifeMs?: number } = {}): Promise<PaneInfo[]> {
  using room = await connect(root ?? (await findRoomRoot()), {
    signal: lifeMs ? AbortSignal.timeout(lifeMs) : undefined,
  });
  return (await room?.request("pane.list", {}))?.panes ?? [];
}

/** Tells those who follow the room's events, if it is running. No work fails for want of that. */
export async function announce(root: string, event: WorkEvent): Promise<void> {
  using room = await connect(root, { signal: AbortSignal.timeout(ANNOUNCING_MS) }).catch(() => undefined);
  await room?.request("events.announce", event).catch(() => {});
}

/** The room of `root`, started if need be. It lives at least until the caller closes it. */
export async function ensure(root: string): Promise<RoomClient> {
  const running = await connect(root);
  if (running) return running;
  const paths = roomPaths(root);
  makePrivateFolders(paths);
  return withLock(
    `${paths.folder}/start.lock`,
    { what: "the room" },
    async () => (await connect(root)) ?? start(paths),
  );
}

/** Stops the room, of whatever version, and returns when it and its panes are gone. Undefined if none was running. */
export async function stopRoom(root: string, { restart = false } = {}): Promise<{ panes: number } | undefined> {
  const room = await connect(root, { anyVersion: true });
  if (!room) return undefined;
  const { pid } = await room.request("server.status", {});
  const stopped = await room.request("server.stop", { restart });
  await room.closed;
  for (const deadline = Date.now() + 5000; processTable.one(pid) && Date.now() < deadline;) await delay(5);
  return stopped;
}

/** The worktree that `folder` is in. It looks past submodules, and starts no git, since every request needs it. */
export function treeAround(folder: string): string | undefined {
  const gitDir = gitDirOf(folder);
  if (gitDir && entryAt(join(gitDir, "commondir"))) return folder;
  return dirname(folder) === folder ? undefined : treeAround(dirname(folder));
}

function callerIn(root: string): Caller {
  const { RIMZ_PANE: pane, RIMZ_CHANNEL: channel } = enclosingRoom() === root ? process.env : ({} as NodeJS.ProcessEnv);
  const cwd = givenRoot() ?? process.cwd();
  return { pane, channel, cwd, tree: treeAround(cwd) };
}

function greet(room: RoomClient, caller: Caller): Promise<Results["hello"]> {
  return new Promise((resolve, reject) => {
    const hint = `it may be suspended: \`kill -CONT ${lockOwner(room.paths.lock)?.pid ?? "PID"}\` wakes it; its log is ${room.paths.log}`;
    const timer = setTimeout(
      () => reject(new RimzError("TIMEOUT", "the room's server does not answer", hint)),
      GREETING_PATIENCE_MS,
    );
    void room
      .request("hello", { protocol: PROTOCOL_VERSION, caller })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** A room is worth more than its log. */
export function openLogOrDiscard({ log }: RoomPaths): number {
  try {
    return openSync(log, "a", 0o600);
  } catch {
    return openSync(devNull, "w");
  }
}

async function start(paths: RoomPaths): Promise<RoomClient> {
  const [node, script] = ownProgram("room-server");
  rememberRoom(paths);
  const log = openLogOrDiscard(paths);
  // Not execa, which every command that talks to a room would have to load.
  const server = spawn(node, [script, paths.root], {
    cwd: "/",
    env: outsideAnyPane(process.env),
    detached: true,
    stdio: ["pipe", log, log],
  });
  closeSync(log);
  await once(server, "spawn");
  server.unref();
  try {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; await delay(5)) {
      const room = await connect(paths.root);
      if (room) return room;
      if (server.exitCode !== null || server.signalCode !== null) break;
    }
  } finally {
    server.stdin?.destroy();
  }
  throw new RimzError(
    "ERROR",
    "the room's server did not start",
    `\`rimz doctor\` checks the installation; the log is ${paths.log}`,
  );
}

// An attached client's way to its next room: another repository's, or its own after a restart.
import { messageOf, RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { connect, enclosingRoom, ensure, type RoomClient } from "../../room/client.ts";
import { roomPaths } from "../../room/paths.ts";
import type { Destination, Params, Size } from "../../room/protocol.ts";
import { whileNotRestarting } from "../../room/restart-locks.ts";
import { onePane } from "./ask.ts";

export type AttachOptions = Pick<Params<"attach">, "pane" | "alone" | "settings" | "notice">;

export interface Arrival {
  room: RoomClient;
  options: AttachOptions;
}

/** The screen stands still meanwhile. */
const PATIENCE_MS = 2000;

/** If the way is barred, it leads back, with the reason. */
export async function switchRooms(from: Arrival, to: Destination, size: Size): Promise<Arrival> {
  try {
    if (enclosingRoom() === to.root) throw new Error("this terminal is a pane of that room");
    const { configAround } = await import("../../worktree/open.ts");
    const { room: settings } = await configAround(to.root, silent, { lenient: true });
    const { room, pane } = to.folder && !to.address ? await openShell(to.root, to.folder, size) : await reach(to);
    return { room, options: { settings, pane } };
  } catch (error) {
    const notice = `cannot go to ${to.root}: ${messageOf(error)}`;
    return { room: await ensure(from.room.paths.root), options: { settings: from.options.settings, notice } };
  }
}

export async function returnAfterRestart({ options }: Arrival, { root, address }: Destination): Promise<Arrival> {
  const room = await whileNotRestarting(root, () => connect(root));
  if (!room) {
    const hint = `\`rimz agents resume\` reopens its agents; its log is ${roomPaths(root).log}`;
    throw new RimzError("ERROR", "the room did not come back from its restart", hint);
  }
  const pane = await paneAt(room, address);
  return { room, options: { ...options, pane, notice: "the room has restarted" } };
}

async function reach({ root, address }: Destination) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
  const room = await connect(root, { signal: patience.signal }).finally(() => clearTimeout(timer));
  if (!room) throw new Error(patience.signal.aborted ? "its room does not answer" : "its room has stopped");
  return { room, pane: await paneAt(room, address) };
}

/** One that has closed meanwhile is no reason to stay away. */
async function paneAt(room: RoomClient, address: string | undefined): Promise<string | undefined> {
  return address && onePane(room, address).catch(() => undefined);
}

/** A launch from within a tree follows its isolation. */
async function openShell(root: string, folder: string, size: Size) {
  const { launch } = await import("../../launch/launch.ts");
  const outcome = await launch({ spec: "term", args: [], isolation: {}, root: folder, room: root, size }, silent);
  if (outcome.type !== "opened") throw new Error("no shell could be opened there");
  return { room: outcome.room, pane: outcome.panes[0]?.id };
}

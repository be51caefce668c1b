// How others can tell that a room is being restarted. A restart that is killed or interrupted holds nothing up.
import { join } from "node:path";
import { lockOwner, withLock } from "../base/lock.ts";
import { roomPaths } from "./paths.ts";

const restartLock = (root: string) => join(roomPaths(root).folder, "restart.lock");
/** Apart from the other, so that a forced restart can overtake one that waits. */
const waitingLock = (root: string) => join(roomPaths(root).folder, "restart-waiting.lock");

/** A restart runs in this, and so the clients that it has sent away wait for all of its panes. */
export function whileNotRestarting<T>(root: string, work: () => Promise<T>): Promise<T> {
  return withLock(restartLock(root), { what: "the room", waitMs: 600_000 }, work);
}

/** A restart waits for work to end in this, and no task starts meanwhile. */
export function whileAboutToRestart<T>(root: string, work: () => Promise<T>): Promise<T> {
  return withLock(waitingLock(root), { what: "the room's restart", waitMs: 0 }, work);
}

export const isRestarting = (root: string) => lockOwner(restartLock(root)) !== undefined;

export const isAboutToRestart = (root: string) => lockOwner(waitingLock(root)) !== undefined || isRestarting(root);

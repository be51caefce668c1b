// Finds this machine's repositories and rooms, and gives up on those that do not answer.
import { realpathSync } from "node:fs";
import { setTimeout as delay, setImmediate as nextTurn } from "node:timers/promises";
import { hasCode, messageOf, RimzError } from "../base/errors.ts";
import { silent } from "../base/reporter.ts";
import { workingFolder } from "../base/working-folder.ts";
import type { RoomPane } from "../land/panes.ts";
import { listPanes } from "../room/client.ts";
import { roomsWithSockets } from "../room/known-rooms.ts";
import { openContext } from "../worktree/open.ts";
import { repositoryFormat, repositoryRecords } from "../worktree/register/known-repositories.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Unreachable } from "./report.ts";

/** Both answer in milliseconds, and are asked before any heavy work begins. */
const PATIENCE_MS = 1400;

const GONE = "it is no longer a repository; `rimz gc --all` forgets it";

export async function within<T>(ms: number, work: Promise<T>, complaint: string): Promise<T> {
  // After a stall of this process, the timer is due before the answer has been read.
  const late = delay(ms, undefined, { ref: false }).then(() => nextTurn());
  return Promise.race([work, late.then(() => Promise.reject(new Error(complaint)))]);
}

export const answering = <T>(git: Promise<T>) => within(PATIENCE_MS, git, "git does not answer there");

export function reasonOf(error: unknown): string {
  return error instanceof RimzError ? `${error.message}; ${error.hint}` : messageOf(error);
}

function knownRoots(): string[] {
  return repositoryRecords().flatMap((path) => repositoryFormat.tryRead(path)?.root ?? []);
}

/** A git that hangs is waited for again, so that a live view does not start one at each round. */
const opening = new Map<string, Promise<Context>>();

function open(root: string): Promise<Context> {
  const context =
    opening.get(root) ?? openContext(root, silent, "read", { lenient: true }).finally(() => opening.delete(root));
  opening.set(root, context);
  return answering(context);
}

/** Those in which rimz has made a tree, and the caller's own, which may have moved since. */
export async function openRepositories(): Promise<{ contexts: Context[]; unreachable: Unreachable[] }> {
  const unreachable: Unreachable[] = [];
  const opened = knownRoots().map(async (root) => {
    try {
      const context = await open(root);
      // Once its .git is deleted, git answers for the repository around the folder.
      if (context.repo.root === realpathSync(root)) return context;
      unreachable.push({ host: null, repo: root, reason: GONE });
    } catch (error) {
      unreachable.push({ host: null, repo: root, reason: hasCode(error, "NOT_A_REPO") ? GONE : reasonOf(error) });
    }
    return undefined;
  });
  const found = await Promise.all([...opened, open(workingFolder()).catch(() => undefined)]);
  const byRoot = new Map(found.flatMap((context) => (context ? [[context.repo.root, context]] : [])));
  return { contexts: [...byRoot.values()], unreachable };
}

/** It starts no room. */
export async function askRooms(): Promise<{ panes: RoomPane[]; unreachable: Unreachable[] }> {
  const unreachable: Unreachable[] = [];
  const lists = [...new Set([...roomsWithSockets(), ...knownRoots()])].map(async (room) => {
    try {
      const panes = await within(PATIENCE_MS, listPanes(room, { lifeMs: 2 * PATIENCE_MS }), "its room does not answer");
      return panes.map((pane) => ({ ...pane, room }));
    } catch (error) {
      unreachable.push({ host: null, repo: room, reason: reasonOf(error) });
      return [];
    }
  });
  return { panes: (await Promise.all(lists)).flat(), unreachable };
}

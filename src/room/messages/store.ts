// Messages on disk, a file each, so that they outlive the server and can be listed without one.
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt, namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Reporter } from "../../base/reporter.ts";
import type { RoomPaths } from "../paths.ts";
import { type Message, MessageSchema } from "../protocol.ts";

export const messageFormat = recordFormat("message", 1, MessageSchema);

type State = Message["state"];

/** In the order in which a message moves, so that a reader cannot miss one that is renamed meanwhile. */
const STATES: State[] = ["queued", "delivered", "dropped"];

const folderOf = (paths: RoomPaths) => join(paths.folder, "messages");
const pathOf = (paths: RoomPaths, id: string, state: State) =>
  join(folderOf(paths), state === "queued" ? `${id}.json` : `${id}.${state}.json`);

/** The number of each stored message, readable or not, in the order of sending. */
export function messageNumbers(paths: RoomPaths): number[] {
  const numbers = namesIn(folderOf(paths)).flatMap((name) => /^m(\d+)(?:\.\w+)?\.json$/.exec(name)?.[1] ?? []);
  return [...new Set(numbers)].map(Number).sort((a, b) => a - b);
}

export function* readMessages(paths: RoomPaths, reporter: Pick<Reporter, "warn">): Generator<Message> {
  for (const number of messageNumbers(paths)) {
    const message = readMessage(paths, `m${number}`, reporter);
    if (message) yield message;
  }
}

function readMessage(paths: RoomPaths, id: string, reporter: Pick<Reporter, "warn">): Message | undefined {
  for (const state of STATES) {
    const path = pathOf(paths, id, state);
    const message = messageFormat.tryRead(path, reporter);
    if (!message) continue;
    if (state === "queued" || state === message.state) return message;
    // The file was renamed, and then could not be rewritten.
    const renamedAt = entryAt(path)?.ctime.toISOString() ?? null;
    return { ...message, state, deliveredAt: state === "delivered" ? renamedAt : null };
  }
  return undefined;
}

/** Only a queued message is flushed to disk: a power cut may cost the history, but no message. */
export function saveMessage(paths: RoomPaths, message: Message): void {
  messageFormat.write(pathOf(paths, message.id, message.state), message, { durable: message.state === "queued" });
}

/** Stores a change of state in the file's name, which a full disk still allows. A file that has gone needs none. */
export function renameMessage(paths: RoomPaths, id: string, from: State, to: State): void {
  if (entryAt(pathOf(paths, id, from))) renameSync(pathOf(paths, id, from), pathOf(paths, id, to));
}

export function deleteMessage(paths: RoomPaths, id: string): void {
  for (const state of STATES) rmSync(pathOf(paths, id, state), { force: true });
}

// Messages on disk, a file each, so that they outlive the server and can be listed without one.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { messageOf } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Reporter } from "../../base/reporter.ts";
import type { RoomPlace } from "../place.ts";
import type { Message } from "../protocol.ts";

export const messageFormat = recordFormat<Message>(
  "message",
  1,
  v.object({
    id: v.pipe(v.string(), v.regex(/^m\d+$/)),
    from: v.nullable(v.string()),
    handle: v.string(),
    channel: v.string(),
    text: v.string(),
    steer: v.boolean(),
    state: v.picklist(["queued", "delivered", "dropped"]),
    sentAt: v.string(),
    deliveredAt: v.nullable(v.string()),
  }),
);

const folderOf = (place: RoomPlace) => join(place.folder, "messages");
const pathOf = (place: RoomPlace, id: string) => join(folderOf(place), `${id}.json`);

/** The number of each stored message, readable or not, in the order of sending. */
export function messageNumbers(place: RoomPlace): number[] {
  return namesIn(folderOf(place))
    .flatMap((name) => /^m(\d+)\.json$/.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

export function* readMessages(place: RoomPlace, reporter: Pick<Reporter, "warn">): Generator<Message> {
  for (const number of messageNumbers(place)) {
    try {
      const message = messageFormat.read(pathOf(place, `m${number}`));
      if (message) yield message;
    } catch (error) {
      reporter.warn(messageOf(error));
    }
  }
}

/** Only a queued message is flushed to disk: a power cut may cost the history, but no message. */
export function saveMessage(place: RoomPlace, message: Message): void {
  messageFormat.write(pathOf(place, message.id), message, { durable: message.state === "queued" });
}

export function deleteMessage(place: RoomPlace, id: string): void {
  rmSync(pathOf(place, id), { force: true });
}

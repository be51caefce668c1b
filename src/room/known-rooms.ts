// A room's folder is named by a digest, so a record in it tells whose room it is.
import { join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../base/files.ts";
import { rimzHome } from "../base/paths.ts";
import { recordFormat } from "../base/records.ts";
import { filesOfRoom, type RoomPaths } from "./paths.ts";

export const roomFormat = recordFormat("room record", 1, v.object({ root: v.string() }));

export function rememberRoom({ root, folder }: RoomPaths): void {
  try {
    roomFormat.write(join(folder, "room.json"), { root }, { durable: false });
  } catch {
    // A room must start on a full disk too.
  }
}

/** The roots of the rooms that may be running. */
export function roomsWithSockets(): string[] {
  const rooms = join(rimzHome(), "rooms");
  const folders = namesIn(rooms).map((name) => join(rooms, name));
  return folders
    .filter((folder) => entryAt(filesOfRoom(folder).socket))
    .flatMap((folder) => roomFormat.tryRead(join(folder, "room.json"))?.root ?? []);
}

import { RimzError } from "../../base/errors.ts";
import type { RoomClient } from "../../room/client.ts";
import type { Params } from "../../room/protocol.ts";

type AttachOptions = Pick<Params<"attach">, "pane" | "settings">;

/** The size of the terminal that could attach, or undefined if this process is not on one. */
export function terminalSize(): { columns: number; rows: number } | undefined {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return undefined;
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

/** Shows the room in this terminal until the user leaves, then restores the terminal and closes `room`. */
export async function attach(room: RoomClient, options: AttachOptions = {}): Promise<void> {
  const size = terminalSize();
  if (!size) throw new RimzError("USAGE", "attaching needs a terminal", "run it in one, or launch with --detach");
  await room.request("attach", { ...options, size });
  await room.closed;
}

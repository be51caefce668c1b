// What the commands that talk to a room have in common.
import { parseDuration } from "../../base/duration.ts";
import { RimzError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { connect, findRoomRoot, type RoomClient } from "../../room/client.ts";
import { addressOf } from "../../room/model/address.ts";
import type { Method, PaneInfo, Params, Results } from "../../room/protocol.ts";
import type { Invocation } from "../command.ts";
import type { Result } from "../output.ts";

export const ADDRESS_ARG = {
  describe: "@handle, @handle#channel, @all#channel or a pane's id",
  complete: "address",
} as const;

export const TIMEOUT_FLAG = { describe: "Give up after this long, such as 30s or 10m", value: "DURATION" } as const;

export function timeoutOf(written: string | undefined): number | undefined {
  return written === undefined ? undefined : parseDuration(written, "--timeout");
}

export async function askAbout<M extends Method>(
  method: M,
  params: Params<M> & { address: string },
): Promise<Results[M]> {
  using room = await roomOf(params.address);
  return await room.request(method, params);
}

/** The running room in which to look for `address`. The caller closes it. */
export async function roomOf(address: string, root?: string): Promise<RoomClient> {
  const room = await connect(root ?? (await findRoomRoot()));
  if (room) return room;
  throw new RimzError(
    "NOT_FOUND",
    `no pane answers to \`${address}\`: no room is running here`,
    "open one with `rimz agents LAYOUT`, or reopen the last with `rimz agents resume`",
  );
}

/** The id of the pane at `address`. */
export async function onePane(room: RoomClient, address: string): Promise<string> {
  const [pane, ...others] = (await room.request("pane.resolve", { address })).panes;
  if (pane && others.length === 0) return pane.id;
  const message = `\`${address}\` is ${others.length + 1} panes, and this takes one`;
  throw new RimzError("AMBIGUOUS_REF", message, "`rimz pane list` shows the panes");
}

/** A line for each pane, after what the reclaim check had to say. */
export function panesResult(
  verb: string,
  data: { panes: PaneInfo[]; notices?: string[] },
  { format, reporter }: Pick<Invocation<{}, {}>, "format" | "reporter">,
): Result {
  if (format === "text") for (const notice of data.notices ?? []) reporter.say(notice);
  return { data, text: data.panes.map((pane) => printable(`${verb} ${addressOf(pane)}`)).join("\n") };
}

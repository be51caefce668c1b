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
export async function roomOf(address: string): Promise<RoomClient> {
  const room = await connect(await findRoomRoot());
  if (room) return room;
  throw new RimzError(
    "NOT_FOUND",
    `no pane answers to \`${address}\`: no room is running here`,
    "open one with `rimz agents SPEC`, or reopen the last with `rimz agents resume`",
  );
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

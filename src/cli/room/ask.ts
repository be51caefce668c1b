// What the commands that talk to a room have in common.
import { parseDuration } from "../../base/duration.ts";
import { RimzError } from "../../base/errors.ts";
import { connect, findRoomRoot } from "../../room/client.ts";
import type { Method, Params, Results } from "../../room/protocol.ts";

export const ADDRESS_ARG = {
  describe: "@handle, @handle#channel, @all#channel or a pane's id",
  complete: "address",
} as const;

export const TIMEOUT_FLAG = { describe: "Give up after this long, such as 30s or 10m", value: "DURATION" } as const;

export function timeoutOf(written: string | undefined): number | undefined {
  return written === undefined ? undefined : parseDuration(written, "--timeout");
}

/** Asks this repository's room, if it is running. It is never started for a question. */
export async function askIfRunning<M extends Method>(method: M, params: Params<M>): Promise<Results[M] | undefined> {
  using room = await connect(await findRoomRoot());
  return await room?.request(method, params);
}

export async function askAbout<M extends Method>(
  method: M,
  params: Params<M> & { address: string },
): Promise<Results[M]> {
  const result = await askIfRunning(method, params);
  if (result !== undefined) return result;
  throw new RimzError(
    "NOT_FOUND",
    `no pane answers to \`${params.address}\`: no room is running here`,
    "open one with `rimz agents SPEC`, or reopen the last with `rimz agents resume`",
  );
}

// What `@handle#channel`, `@all` and a pane id refer to.
import { RimzError, suggest } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import type { Caller, PaneSpec } from "../protocol.ts";

export interface Addressable {
  id: string;
  handle: string;
  channel: string;
  spec: Pick<PaneSpec, "cwd" | "agent">;
  tree: { path: string } | undefined;
}

const LIST_THEM = "`rimz pane list` shows the panes";

export function addressOf({ handle, channel }: { handle: string; channel: string }): string {
  return `@${handle}#${channel}`;
}

export function isBroadcast(address: string): boolean {
  return parse(address).handle === "all";
}

/** One pane, or for `@all` every pane of one channel. */
export function findPanes<P extends Addressable>(panes: P[], address: string, caller: Caller): P[] {
  const byId = panes.filter(({ id }) => id === address);
  if (byId.length > 0) return byId;

  const { handle, channel } = parse(address);
  const named = panes.filter((pane) => handle === "all" || pane.handle === handle);
  const meant = channel ?? ownChannel(panes, caller);
  const inChannel = named.filter((pane) => pane.channel === meant);
  if (inChannel.length > 0) return inChannel;

  const choices = [...new Set(named.map(({ channel }) => addressOf({ handle, channel })))];
  if (channel === undefined && choices.length === 1) return named;
  if (channel === undefined && choices.length > 1) {
    throw new RimzError(
      "AMBIGUOUS_REF",
      `\`${address}\` could be ${choices.join(" or ")}`,
      `name the channel, as in '${choices[0]}'`,
    );
  }
  // One half of the address is usually right, and then only the other needs correcting.
  const halfRight = panes.filter((pane) => named.includes(pane) || pane.channel === channel);
  const known = (halfRight.length > 0 ? halfRight : panes).flatMap((pane) =>
    channel === undefined ? `@${pane.handle}` : [addressOf(pane), addressOf({ ...pane, handle: "all" })],
  );
  const wanted = channel === undefined ? `@${handle}` : addressOf({ handle, channel });
  throw new RimzError("NOT_FOUND", `no pane answers to \`${address}\``, suggest(wanted, known, LIST_THEM));
}

export function findPane<P extends Addressable>(panes: P[], address: string, caller: Caller): P {
  const [pane, ...others] = findPanes(panes, address, caller);
  if (pane && others.length === 0) return pane;
  throw new RimzError("AMBIGUOUS_REF", `\`${address}\` is ${others.length + 1} panes, and this takes one`, LIST_THEM);
}

/** The addressed panes that were launched as agents. */
export function findAgents<P extends Addressable>(panes: P[], address: string, caller: Caller): P[] {
  const agents = findPanes(panes, address, caller).filter((pane) => pane.spec.agent);
  if (agents.length > 0) return agents;
  throw new RimzError(
    "NO_LIVE_AGENT",
    `there is no agent at \`${address}\``,
    "`rimz pane send` and `rimz pane close` work on any pane",
  );
}

/** A channel may be written as its tree is named: `#feat/login` is `#feat-login`. */
function parse(address: string): { handle: string; channel: string | undefined } {
  const [, handle = "", channel] = /^@?([^#]*)(?:#(.*))?$/s.exec(address) ?? [];
  if (handle !== "" && channel !== "") return { handle, channel: channel?.replaceAll("/", "-") };
  throw new RimzError(
    "USAGE",
    `\`${address}\` is not an address`,
    "write @handle, @handle#channel, @all#channel or a pane's id",
  );
}

/** The channel of the caller's pane, else of the innermost checkout that the caller stands in. */
function ownChannel(panes: Addressable[], { pane: id, cwd = "" }: Caller): string | undefined {
  const own = panes.find((pane) => pane.id === id);
  if (own) return own.channel;
  const folderOf = (pane: Addressable) => pane.tree?.path ?? pane.spec.cwd;
  const around = panes.filter((pane) => isInside(folderOf(pane), cwd));
  const innermost = Math.max(...around.map((pane) => folderOf(pane).length));
  const channels = new Set(around.filter((pane) => folderOf(pane).length === innermost).map((pane) => pane.channel));
  return channels.size === 1 ? [...channels][0] : undefined;
}

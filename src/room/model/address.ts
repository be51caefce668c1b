// What `@handle#channel`, `@all` and a pane id refer to.
import { RimzError, suggest } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import type { Caller, PaneSpec } from "../protocol.ts";

export interface Addressable {
  id: string;
  handle: string;
  channel: string;
  /** The channel that its program was told of, before a rename. */
  channelAtStart?: string;
  spec: Pick<PaneSpec, "cwd" | "agent">;
  tree: { path: string } | undefined;
}

const LIST_THEM = "`rimz pane list` shows the panes";

export function addressOf({ handle, channel }: { handle: string; channel: string }): string {
  return `@${handle}#${channel}`;
}

/** A tree's own channel follows its name, with or without a repository's before it. One that was chosen apart stays. */
export function renamedChannel(channel: string, from: string, to: string): string {
  return channel === from || channel.endsWith(`:${from}`) ? channel.slice(0, -from.length) + to : channel;
}

export function isBroadcast(address: string): boolean {
  return parse(address).handle === "all";
}

/** One pane, or for `@all` every pane of one channel. */
export function findPanes<P extends Addressable>(panes: P[], address: string, caller: Caller): P[] {
  const byId = panes.filter(({ id }) => id === address);
  if (byId.length > 0) return byId;

  const { handle, channel: written } = parse(address);
  // An agent does not hear of a rename, and by its old channel means its own, not a later tree's.
  const agent = panes.find(({ id, spec }) => id === caller.pane && spec.agent);
  const channel = agent && written !== undefined && written === agent.channelAtStart ? agent.channel : written;
  const named = panes.filter((pane) => handle === "all" || pane.handle === handle);
  const { tree, channel: own } = whereabouts(panes, caller);
  const inReach = channel !== undefined || tree === undefined ? named : named.filter((pane) => worksIn(tree, pane));
  const inChannel = inReach.filter((pane) => pane.channel === (channel ?? own));
  if (inChannel.length > 0) return inChannel;

  const addressesOf = (found: P[]) => [...new Set(found.map(({ channel }) => addressOf({ handle, channel })))];
  const choices = addressesOf(inReach);
  if (channel === undefined && choices.length === 1) return inReach;
  if (inReach.length === 0 && named.length > 0) {
    throw new RimzError(
      "NOT_FOUND",
      `no pane answers to \`${address}\` in this tree, ${tree}`,
      `to reach one elsewhere, name its channel, as in '${addressesOf(named)[0]}'`,
    );
  }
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

/** The tree that bounds an address without a channel, and the channel that is looked in first. */
function whereabouts(panes: Addressable[], { pane: id, cwd = "", tree }: Caller) {
  const own = panes.find((pane) => pane.id === id);
  if (own?.tree) return { tree: own.tree.path, channel: own.channel };
  if (own && (tree === undefined || worksIn(tree, own))) return { tree, channel: own.channel };

  const around = panes.filter((pane) => isInside(folderOf(pane), cwd) && (tree === undefined || worksIn(tree, pane)));
  const depth = Math.max(...around.map((pane) => folderOf(pane).length));
  const innermost = around.filter((pane) => folderOf(pane).length === depth);
  const channels = new Set(innermost.map((pane) => pane.channel));
  return { tree: tree ?? innermost[0]?.tree?.path, channel: channels.size === 1 ? [...channels][0] : undefined };
}

function worksIn(tree: string, pane: Addressable): boolean {
  return pane.tree ? pane.tree.path === tree : isInside(tree, pane.spec.cwd);
}

function folderOf(pane: Addressable): string {
  return pane.tree?.path ?? pane.spec.cwd;
}

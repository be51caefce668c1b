// These are approved beforehand and run outside an agent's own sandbox. So they only talk to the room, start no git,
// and stay on the caller's channel.
import { hasCode, RimzError } from "../base/errors.ts";
import { connect, enclosingRoom, type RoomClient } from "../room/client.ts";
import { messageText } from "../room/messages/text.ts";
import { addressOf } from "../room/model/address.ts";
import type { PaneInfo } from "../room/protocol.ts";
import { otherLiveRuns } from "../sandbox/runs.ts";

export async function listAgents(): Promise<string> {
  using room = await ownRoom();
  const { own, agents } = await channelOf(room);
  return JSON.stringify({
    channel: own.channel,
    agents: agents.map(({ id, handle, agent, status, reason }) => ({
      handle,
      ...agent,
      status,
      reason,
      you: id === own.id,
    })),
  });
}

export async function sendMessage(to: string, written: string): Promise<string> {
  using room = await ownRoom();
  const { own, agents } = await channelOf(room);
  const others = agents.filter(({ id, status }) => id !== own.id && status !== "exited");
  const [, handle, channel = own.channel] = /^@?([^#]+)(?:#(.+))?$/s.exec(to.trim()) ?? [];
  const isOwnChannel = [own.channel, process.env.RIMZ_CHANNEL].includes(channel);
  const recipients = others.filter((pane) => isOwnChannel && (handle === "all" || handle === pane.handle));
  if (recipients.length === 0) {
    const known = others.map((pane) => `@${pane.handle}`).join(", ") || "none is running";
    const hint = `this tool reaches only the other agents of #${own.channel}: ${known}`;
    throw new RimzError("NO_LIVE_AGENT", `${to} cannot be reached from here`, hint);
  }

  // The CLIs run what starts with `!` or `/` as their user's own command, unasked, and take `@name` for a file.
  const text = `From ${own.handle}: ${messageText(written)}`;
  const sent = await Promise.all(recipients.map(({ id }) => room.request("message.send", { address: id, text })));
  return sent
    .flatMap(({ messages }) => messages)
    .map(
      (message) => `${message.id} ${message.state} ${message.state === "queued" ? "for" : "to"} ${addressOf(message)}`,
    )
    .join("\n");
}

async function ownRoom(): Promise<RoomClient> {
  const root = enclosingRoom();
  const room = root && (await connect(root));
  if (!room) throw inNoPane();
  return room;
}

/** A headless agent inherits the variables of the pane that started it, but for the channel. */
async function channelOf(room: RoomClient): Promise<{ own: PaneInfo; agents: PaneInfo[] }> {
  const { RIMZ_PANE, RIMZ_CHANNEL, RIMZ_CONFINED_TO } = process.env;
  const { panes } = await room.request("pane.resolve", { address: `@all#${RIMZ_CHANNEL}` }).catch((error: unknown) => {
    throw hasCode(error, "NOT_FOUND") ? inNoPane() : error;
  });
  const own = panes.find(({ id }) => id === RIMZ_PANE);
  if (!own) throw inNoPane();
  const confined = RIMZ_CONFINED_TO && otherLiveRuns(RIMZ_CONFINED_TO).map(({ address }) => address?.pane);
  const isInReach = ({ id, tree }: PaneInfo) => !confined || (confined.includes(id) && tree?.path === own.tree?.path);
  return { own, agents: panes.filter((pane) => pane.agent && isInReach(pane)) };
}

function inNoPane(): RimzError {
  return new RimzError(
    "NOT_FOUND",
    "this agent is not in a pane of a running room",
    "launch it with its teammates, as in `rimz agents claude,codex`",
  );
}

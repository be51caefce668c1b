import { RimzError } from "../../base/errors.ts";
import { findAgents, isBroadcast } from "../model/address.ts";
import type { Pane } from "../model/pane.ts";
import { until } from "../model/wait.ts";
import type { CheckedParams, Message } from "../protocol.ts";
import type { Peer } from "../rpc/peer.ts";
import { ECHO_PATIENCE_MS } from "./paste-watch.ts";
import { canTake, type MessageQueue, SLOW_CHECKPOINT_MS } from "./queue.ts";
import { messageText } from "./text.ts";

/** How long a sender waits for a delivery that is imminent, so that the receipt can tell the truth. */
const RECEIPT_PATIENCE_MS = SLOW_CHECKPOINT_MS + ECHO_PATIENCE_MS + 1000;
/** An agent that reports its status, yet has begun no work after this long, had nothing to do for the message. */
const NO_TURN_MS = 10_000;
/** For an agent that reports nothing, a turn is over after this much silence. */
const SILENT_TURN_MS = 2000;

export async function sendMessage(
  queue: MessageQueue,
  panes: Pane[],
  request: CheckedParams<"message.send">,
  peer: Peer,
): Promise<Message[]> {
  const { address, steer, wait, timeoutMs } = request;
  const text = messageText(request.text);
  const sender = panes.find(({ id }) => id === peer.caller.pane);
  const recipients = findAgents(panes, address, peer.caller).filter(
    (pane) => pane.status !== "exited" && !(pane === sender && isBroadcast(address)),
  );
  if (recipients.length === 0) throw noLiveAgent(`no agent is running at \`${address}\` to take a message`);
  if (wait && sender && recipients.includes(sender)) {
    throw new RimzError("USAGE", `${sender.address} cannot wait for its own turn to end`, "leave out --wait");
  }

  const sent = recipients.map((pane) => ({
    pane,
    message: queue.enqueue(pane, { from: sender?.address ?? null, text, steer }),
  }));
  await Promise.all(
    sent.map(({ pane, message }) =>
      wait
        ? awaitTurn(pane, message, peer, timeoutMs).then(() => queue.turns.finish(pane))
        : awaitReceipt(queue, pane, message, peer),
    ),
  );
  return sent.map(({ message }) => message);
}

async function awaitReceipt(queue: MessageQueue, pane: Pane, message: Message, peer: Peer): Promise<void> {
  // An agent may report work on this very message before its delivery is confirmed.
  const isImminent = () => pane.agent?.starting || canTake(pane, message) || queue.isUnderWay(message);
  await until(
    pane,
    peer,
    RECEIPT_PATIENCE_MS,
    () => message.state !== "queued" || pane.hold !== undefined || !isImminent(),
  );
}

async function awaitTurn(pane: Pane, message: Message, peer: Peer, timeoutMs: number | undefined): Promise<void> {
  let deliveredAt: number | undefined;
  let worked = false;
  const outcome = await until(pane, peer, timeoutMs, () => {
    const { agent, status } = pane;
    if (status === "exited" || status === "blocked") return true;
    if (!agent || message.state === "queued") return false;
    const now = performance.now();
    deliveredAt ??= now;
    if (status === "working") {
      worked = true;
      return false;
    }
    if (agent.reported) return worked || agent.lastDoneAt > deliveredAt || now - deliveredAt > NO_TURN_MS;
    return now - Math.max(deliveredAt, agent.lastOutputAt) > SILENT_TURN_MS;
  });
  if (pane.status === "blocked") {
    throw new RimzError(
      "AGENT_BLOCKED",
      `${pane.address} is blocked${pane.reason ? ` (${pane.reason})` : ""}; the message is ${message.state}`,
      `\`rimz pane capture '${pane.address}'\` shows what it needs; do not send the message again`,
    );
  }
  if (outcome === "late") {
    throw new RimzError(
      "TIMEOUT",
      `${pane.address} is still ${pane.status}${pane.reason ? ` (${pane.reason})` : ""}; the message is ${message.state}`,
      "`rimz message list` follows it from here",
    );
  }
  if (message.state !== "delivered") throw noLiveAgent(`${pane.address} ended before it took the message`);
}

function noLiveAgent(message: string): RimzError {
  return new RimzError(
    "NO_LIVE_AGENT",
    message,
    "`rimz agents restart` starts one again, and `rimz pane send` types into any pane",
  );
}

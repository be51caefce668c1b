// The queue of messages, and their delivery into agents' panes.
import { setTimeout as delay } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { type Hold, HOLDS } from "../input/holds.ts";
import { MAX_QUEUED_MESSAGES } from "../limits.ts";
import { log, logError } from "../log.ts";
import type { Pane } from "../model/pane.ts";
import type { Room } from "../model/room.ts";
import type { Message } from "../protocol.ts";
import { readTabs } from "../saved-tabs.ts";
import type { TurnCheckpoints } from "../trees/turns.ts";
import { Delivery } from "./delivery.ts";
import { deleteMessage, messageNumbers, readMessages, renameMessage, saveMessage } from "./store.ts";

/** Time for an agent to say that it is working on one message before it is offered the next. */
const UPTAKE_MS = 500;
/** A quicker one is not worth a word to the sender, who gets a receipt of the delivery instead. */
export const SLOW_CHECKPOINT_MS = 5000;
const HISTORY_LENGTH = 200;
/** A message that a crash left queued for this long was meant for an agent that never came back. */
const SHELF_LIFE_MS = 7 * 86_400_000;

type QueueRoom = Pick<Room, "paths" | "panes" | "events" | "stopping" | "announce">;

export class MessageQueue {
  readonly turns: TurnCheckpoints;
  readonly #room: QueueRoom;
  readonly #queued = new Set<Message>();
  /** The ids of the messages that are no longer queued, oldest first. */
  readonly #history: string[] = [];
  readonly #serving = new Set<Pane>();
  readonly #underWay = new Set<Message>();
  readonly #abandoned = new WeakSet<Message>();
  #lastNumber: number;

  constructor(room: QueueRoom, turns: TurnCheckpoints) {
    this.turns = turns;
    this.#room = room;
    this.#lastNumber = messageNumbers(room.paths).at(-1) ?? 0;
    for (const message of readMessages(room.paths, { warn: log })) {
      if (message.state !== "queued") this.#history.push(message.id);
      else if (Date.now() - Date.parse(message.sentAt) > SHELF_LIFE_MS) this.#drop(message);
      else this.#queued.add(message);
    }
    room.events.on("renamed", (panes, from) => panes.forEach((pane) => this.#follow(pane, from)));
    room.events.on("opening", (pane) => {
      this.#followSavedTabs();
      this.#dropStaleFor(pane);
    });
    room.events.on("opened", (pane) => pane.on("change", () => pane.closed || this.#deliverTo(pane)));
    room.events.on("vacated", (pane) => this.#dropFor(pane));
  }

  enqueue(pane: Pane, content: Pick<Message, "from" | "text" | "steer">): Message {
    if (this.#queueOf(pane).length >= MAX_QUEUED_MESSAGES) {
      throw new RimzError(
        "ERROR",
        `${pane.address} has ${MAX_QUEUED_MESSAGES} messages waiting`,
        "see what holds it up with `rimz pane capture`",
      );
    }
    const message: Message = {
      id: `m${++this.#lastNumber}`,
      handle: pane.handle,
      channel: pane.channel,
      treeId: treeIdOf(pane),
      ...content,
      state: "queued",
      sentAt: new Date().toISOString(),
      deliveredAt: null,
    };
    saveMessage(this.#room.paths, message);
    this.#queued.add(message);
    this.#announce(message);
    this.#deliverTo(pane);
    return message;
  }

  /** Delivers whatever the pane's agent can take now. */
  #deliverTo(pane: Pane): void {
    if (this.#queued.size === 0 || this.#serving.has(pane)) return;
    this.#serving.add(pane);
    // Not at once: the caller may be in the middle of parsing the output that opens a dialog.
    setImmediate(() => void this.#serve(pane).catch(logError));
  }

  #dropFor(pane: Pane): void {
    for (const message of this.#queueOf(pane)) {
      // The Enter may be what ended the pane, so a delivery that is under way has the last word.
      if (this.#underWay.has(message)) this.#abandoned.add(message);
      else this.#drop(message);
    }
  }

  isUnderWay(message: Message): boolean {
    return this.#underWay.has(message);
  }

  #follow(pane: Pane, from: string): void {
    for (const message of this.#queued)
      if (message.channel === from && isForTreeOf(message, pane)) this.#readdress(message, pane.channel);
  }

  /** A tree may have been renamed while its agent had no pane. Its tab's record has followed it. */
  #followSavedTabs(): void {
    const { panes, paths } = this.#room;
    const strays = [...this.#queued].filter(
      (message) => message.treeId && !panes.some((pane) => hasAddress(message, pane) && isForTreeOf(message, pane)),
    );
    const saved = strays.length > 0 ? readTabs(paths.folder, { warn: log }) : [];
    for (const message of strays) {
      const tabs = saved.filter(({ tree }) => tree?.id === message.treeId);
      const own = tabs.find(({ channel, tree }) => channel.split(":").at(-1) === tree?.name);
      if (own && !tabs.some(({ channel }) => channel === message.channel)) this.#readdress(message, own.channel);
    }
  }

  #readdress(message: Message, channel: string): void {
    message.channel = channel;
    try {
      // A delivery may have renamed the file, and writes it when it ends.
      if (!this.#underWay.has(message)) saveMessage(this.#room.paths, message);
    } catch (error) {
      logError(error);
    }
  }

  /** A later tree of the same name is other work, so what waited for the earlier one's agent is dropped. */
  #dropStaleFor(pane: Pane): void {
    for (const message of this.#queued)
      if (hasAddress(message, pane) && !isForTreeOf(message, pane)) this.#drop(message);
  }

  async #serve(pane: Pane): Promise<void> {
    try {
      let last: Hold | undefined;
      let savedFor: Message | undefined;
      for (let message = this.#next(pane); message; message = this.#next(pane)) {
        const obstacle = pane.agentInput?.obstacle();
        const hold = obstacle && HOLDS[obstacle];
        // One look may have caught a screen half drawn, which is no cause to call for the user.
        if (!hold?.blocks || hold === last) pane.holdMessages(hold);
        last = hold;
        if (!hold && savedFor !== message) {
          await this.#awaitCheckpoint(pane, message);
          // Everything is looked at again, since the agent and its user have had time to act.
          savedFor = message;
          continue;
        }
        savedFor = undefined;
        if (!hold) await this.#deliver(pane, message);
        await delay(UPTAKE_MS);
      }
    } finally {
      pane.holdMessages(undefined);
      this.#serving.delete(pane);
    }
  }

  async #awaitCheckpoint(pane: Pane, { text }: Message): Promise<void> {
    const slow = setTimeout(() => pane.holdMessages(HOLDS.checkpoint), SLOW_CHECKPOINT_MS);
    await this.turns.start(pane, text);
    clearTimeout(slow);
  }

  #next(pane: Pane): Message | undefined {
    const message = this.#queueOf(pane).find((message) => canTake(pane, message) && !this.#underWay.has(message));
    return message && !this.#room.stopping && !pane.showsDialog() ? message : undefined;
  }

  async #deliver(pane: Pane, message: Message): Promise<void> {
    if (!pane.agentInput) return;
    this.#underWay.add(message);
    let stored = "queued" as Message["state"];
    const outcome = await new Delivery(pane, pane.agentInput, message, {
      store: (state) => {
        const isStored = this.#tryRename(message, stored, state);
        if (isStored) stored = state;
        return isStored;
      },
      isCancelled: () => this.#room.stopping !== undefined,
    })
      .run()
      .finally(() => this.#underWay.delete(message));
    pane.holdMessages(undefined);
    if (outcome === "again" && !this.#abandoned.has(message)) return;
    const state = outcome === "sent" ? "delivered" : "dropped";
    if (stored !== state) this.#tryRename(message, stored, state);
    this.#finish(message, state);
    pane.emit("change");
  }

  #drop(message: Message): void {
    this.#tryRename(message, "queued", "dropped");
    this.#finish(message, "dropped");
  }

  #tryRename({ id }: Message, from: Message["state"], to: Message["state"]): boolean {
    try {
      renameMessage(this.#room.paths, id, from, to);
      return true;
    } catch (error) {
      logError(error);
      return false;
    }
  }

  #finish(message: Message, state: "delivered" | "dropped"): void {
    this.#queued.delete(message);
    message.state = state;
    if (state === "delivered") message.deliveredAt = new Date().toISOString();
    this.#announce(message);
    this.#history.push(message.id);
    try {
      saveMessage(this.#room.paths, message);
      for (const id of this.#history.splice(0, this.#history.length - HISTORY_LENGTH))
        deleteMessage(this.#room.paths, id);
    } catch (error) {
      logError(error);
    }
  }

  #queueOf(pane: Pane): Message[] {
    return [...this.#queued].filter((message) => hasAddress(message, pane) && isForTreeOf(message, pane));
  }

  #announce({ id, from, handle, channel, state }: Message): void {
    this.#room.announce({ type: `message.${state}`, id, from, handle, channel });
  }
}

function hasAddress({ handle, channel }: Message, pane: Pane): boolean {
  return handle === pane.handle && channel === pane.channel;
}

function treeIdOf({ tree }: Pane): string | null {
  return tree ? (tree.id ?? tree.path) : null;
}

/** A message that was stored without a tree's id is for no tree that was made after it. */
function isForTreeOf({ treeId, sentAt }: Message, pane: Pane): boolean {
  if (treeId !== undefined) return treeId === treeIdOf(pane);
  return !(Date.parse(pane.tree?.createdAt ?? "") > Date.parse(sentAt));
}

export function canTake({ agent }: Pane, { steer }: Message): boolean {
  if (!agent || agent.starting || agent.status === "blocked") return false;
  return steer || agent.status !== "working";
}

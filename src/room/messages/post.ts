// The queue of messages, and their delivery into agents' panes.
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { encodePaste } from "../../terminal/input/encoder.ts";
import { MAX_QUEUED_MESSAGES } from "../limits.ts";
import type { Message } from "../protocol.ts";
import { log, logError } from "../server/log.ts";
import type { Pane } from "../server/pane.ts";
import type { Room } from "../server/room.ts";
import { deleteMessage, messageNumbers, readMessages, renameMessage, saveMessage } from "./store.ts";

/** Time for an agent to say that it is working on one message before it is offered the next. */
const UPTAKE_MS = 500;
const STORE_RETRY_MS = 1000;
const HISTORY_LENGTH = 200;
/** A message that a crash left queued for this long was meant for an agent that never came back. */
const SHELF_LIFE_MS = 7 * 86_400_000;

export class Post {
  readonly #room: Room;
  readonly #queued = new Set<Message>();
  /** The ids of the messages that are no longer queued, oldest first. */
  readonly #history: string[] = [];
  readonly #serving = new Set<Pane>();
  #lastNumber: number;

  constructor(room: Room) {
    this.#room = room;
    this.#lastNumber = messageNumbers(room.place).at(-1) ?? 0;
    for (const message of readMessages(room.place, { warn: log })) {
      if (message.state !== "queued") this.#history.push(message.id);
      else if (Date.now() - Date.parse(message.sentAt) > SHELF_LIFE_MS) this.#drop(message);
      else this.#queued.add(message);
    }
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
      ...content,
      state: "queued",
      sentAt: new Date().toISOString(),
      deliveredAt: null,
    };
    saveMessage(this.#room.place, message);
    this.#queued.add(message);
    this.#announce(message);
    this.deliverTo(pane);
    return message;
  }

  /** Delivers whatever the pane's agent can take now. */
  deliverTo(pane: Pane): void {
    if (this.#queued.size === 0 || this.#serving.has(pane)) return;
    this.#serving.add(pane);
    // Not at once: the caller may be in the middle of parsing the output that opens a dialog.
    setImmediate(() => void this.#serve(pane).catch(logError));
  }

  dropFor(pane: Pane): void {
    for (const message of this.#queueOf(pane)) this.#drop(message);
  }

  async #serve(pane: Pane): Promise<void> {
    try {
      for (let message = this.#next(pane); message; message = this.#next(pane)) {
        if (!pane.isBeingTypedIn) await this.#deliver(pane, message);
        await delay(UPTAKE_MS);
      }
    } finally {
      this.#serving.delete(pane);
    }
  }

  #next(pane: Pane): Message | undefined {
    const message = this.#queueOf(pane).find((message) => canTake(pane, message));
    return message && !this.#room.stopping && !pane.showsDialog() ? message : undefined;
  }

  /** If the agent ends half-way, the text ends with its terminal and the message stays queued. */
  async #deliver(pane: Pane, message: Message): Promise<void> {
    const { pty } = pane;
    if (pane.write(encodePaste(message.text, pane.emulator.modes)) === "refused") return;
    await pane.pauseForEnter();
    // Enter waits until the delivery is stored, so that no later server can repeat it.
    for (; ; await delay(STORE_RETRY_MS)) {
      while (pane.pty === pty && pane.status === "blocked") await once(pane, "change");
      if (pane.pty !== pty || this.#room.stopping) return;
      if (this.#tryRename(message, "queued", "delivered")) break;
    }
    if (pane.write("\r") === "refused") return void this.#tryRename(message, "delivered", "queued");
    this.#settle(message, "delivered");
    pane.emit("change");
  }

  #drop(message: Message): void {
    this.#tryRename(message, "queued", "dropped");
    this.#settle(message, "dropped");
  }

  #tryRename({ id }: Message, from: Message["state"], to: Message["state"]): boolean {
    try {
      renameMessage(this.#room.place, id, from, to);
      return true;
    } catch (error) {
      logError(error);
      return false;
    }
  }

  #settle(message: Message, state: "delivered" | "dropped"): void {
    this.#queued.delete(message);
    message.state = state;
    if (state === "delivered") message.deliveredAt = new Date().toISOString();
    this.#announce(message);
    this.#history.push(message.id);
    try {
      saveMessage(this.#room.place, message);
      for (const id of this.#history.splice(0, this.#history.length - HISTORY_LENGTH))
        deleteMessage(this.#room.place, id);
    } catch (error) {
      logError(error);
    }
  }

  #queueOf(pane: Pane): Message[] {
    return [...this.#queued].filter(({ handle, channel }) => handle === pane.handle && channel === pane.channel);
  }

  #announce({ id, from, handle, channel, state }: Message): void {
    this.#room.announce({ type: `message.${state}`, id, from, handle, channel });
  }
}

export function canTake({ agent }: Pane, { steer }: Message): boolean {
  if (!agent || agent.starting || agent.status === "blocked") return false;
  return steer || agent.status !== "working";
}

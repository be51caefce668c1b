// One attempt to put a message into an agent's input and send it. Enter is pressed only on what the screen shows.
import { setTimeout as delay } from "node:timers/promises";
import { encodePaste } from "../../terminal/input/encoder.ts";
import type { AgentInput } from "../input/agent-input.ts";
import { showsDialog } from "../input/dialog.ts";
import { isInInput } from "../input/echo.ts";
import { HOLDS } from "../input/holds.ts";
import { squeezed } from "../input/screen-view.ts";
import { ENTER_PAUSE_MS, type Pane } from "../model/pane.ts";
import type { Message } from "../protocol.ts";
import { ECHO_PATIENCE_MS, type Paste, PasteWatch } from "./paste-watch.ts";

/** `again` means that nothing was sent, and `broken` that only some lines were. */
export type Outcome = "sent" | "again" | "broken";

export interface Ledger {
  /** Stores that the message is delivered, or that it is not after all. False if that failed. */
  store(state: "delivered" | "queued"): boolean;
  isCancelled(): boolean;
}

const POLL_MS = 20;
const SLOW_POLL_MS = 200;
const STORE_RETRY_MS = 1000;
/** More than an input shows of a long message, whose middle need not be searched at every look. */
const SHOWN_LENGTH = 32_000;
/** After such a word the CLIs offer completions, and Enter would pick one. */
const OPEN_MENTION = /(?:^|\s)[@$]\S*$/;

export class Delivery {
  readonly #pane: Pane;
  readonly #pty: Pane["pty"];
  readonly #input: AgentInput;
  readonly #message: Message;
  readonly #ledger: Ledger;
  #isStored = false;
  #hasSentLine = false;
  #hasPressedEnter = false;

  constructor(pane: Pane, input: AgentInput, message: Message, ledger: Ledger) {
    this.#pane = pane;
    this.#pty = pane.pty;
    this.#input = input;
    this.#message = message;
    this.#ledger = ledger;
  }

  async run(): Promise<Outcome> {
    // The user's Enter can send it too, and a server that is killed just then must not repeat it.
    const onEnter = () => this.#hasPressedEnter && this.#store();
    this.#input.on("enter", onEnter);
    const isSent = await this.#send().finally(() => this.#input.off("enter", onEnter));
    if (isSent) return "sent";
    if (this.#hasSentLine) return "broken";
    if (this.#isStored) this.#ledger.store("queued");
    return "again";
  }

  #send(): Promise<boolean> {
    if (this.#pane.spec.agent?.echoes === false) return this.#sendUnseen();
    return this.#pane.emulator.modes.bracketedPaste ? this.#sendPasted() : this.#sendTyped();
  }

  async #sendUnseen(): Promise<boolean> {
    if (!this.#paste(this.#message.text)) return false;
    await this.#pane.pauseForEnter();
    for (; !this.#isOver; await delay(STORE_RETRY_MS))
      if (!this.#showsQuestion() && this.#store()) return this.#write("\r");
    return false;
  }

  async #sendPasted(): Promise<boolean> {
    // An empty last line would leave nothing before the cursor to recognise.
    const text = this.#message.text.replace(/\n\s*$/, "");
    const before = this.#input.look();
    if (!this.#paste(OPEN_MENTION.test(text) ? `${text} ` : text)) return false;
    const ends = text.length > 2 * SHOWN_LENGTH ? text.slice(0, SHOWN_LENGTH) + text.slice(-SHOWN_LENGTH) : text;
    const seen = await this.#awaitEcho({ before, text: ends });
    if (seen !== "shown") return seen === "sent-by-user";
    this.#hasPressedEnter = this.#write("\r");
    return this.#hasPressedEnter && this.#confirmTaken(ends);
  }

  /** To a program that knows no pastes every character is a key and every newline an Enter, so each needs its proof. */
  async #sendTyped(): Promise<boolean> {
    const lines = this.#message.text.split("\n");
    const start = this.#input.look();
    let typed = "";
    for (const [index, line] of lines.entries()) {
      const ending = index === lines.length - 1 ? "\r" : "\n";
      if (squeezed(line) === "") {
        await delay(ENTER_PAUSE_MS);
        const { beforeCursor, input } = this.#input.look();
        const isAtPrompt = beforeCursor === start.beforeCursor || input !== undefined;
        if (this.#hasSentLine && isAtPrompt && !this.#showsQuestion() && !this.#write(line + ending)) return false;
        continue;
      }
      const before = this.#input.look();
      const followsLine = this.#hasSentLine;
      const [probe = ""] = /^[\s|↑↓\u2500-\u259f]*.\p{M}*/u.exec(line) ?? [];
      // A menu that has a key for each choice is offered one character, not a sentence of them.
      if (!this.#write(probe)) return false;
      if (
        (await this.#awaitEcho({ before, text: probe, whole: typed + probe, isProbe: true, followsLine })) !== "shown"
      )
        return false;
      typed = (typed + line).slice(-SHOWN_LENGTH);
      const rest = line.slice(probe.length);
      if (!this.#write(rest)) return false;
      const seen = await this.#awaitEcho({ before, text: squeezed(rest) ? rest : line, whole: typed, followsLine });
      if (seen === "gone" || (seen === "shown" && !this.#write(ending))) return false;
      this.#hasSentLine = true;
      if (ending === "\n") await delay(POLL_MS);
    }
    return this.#hasSentLine;
  }

  /** Unless it is a probe, `shown` means that the delivery is stored too, and that Enter must follow at once. */
  async #awaitEcho(paste: Paste): Promise<"shown" | "sent-by-user" | "gone"> {
    const watch = new PasteWatch(this.#pane, this.#input, paste);
    const pauseMs = paste.followsLine ? 0 : ENTER_PAUSE_MS;
    let isSentByUser = false;
    const onEnter = () => {
      isSentByUser ||= !paste.isProbe && watch.isInInput && !this.#showsQuestion();
      if (isSentByUser) this.#store();
    };
    this.#input.on("enter", onEnter);
    try {
      await this.#pty?.drained();
      for (; ; await this.#pause()) {
        if (isSentByUser) return "sent-by-user";
        if (this.#isOver) return "gone";
        if (this.#pane.emulator.synchronizing) continue;
        const sighting = watch.look(this.#showsQuestion());
        this.#pane.holdMessages(sighting.state === "missing" ? sighting.hold : undefined);
        if (sighting.state === "gone") return "gone";
        if (sighting.state === "sent") return "sent-by-user";
        if (sighting.state === "missing") continue;
        if (paste.isProbe) return "shown";
        if (sighting.forMs < pauseMs || this.#input.isBeingTypedIn || this.#mustWaitForTurn()) continue;
        if (this.#store()) return "shown";
        await delay(STORE_RETRY_MS);
      }
    } finally {
      this.#input.off("enter", onEnter);
    }
  }

  /** Enter can pick a completion or add a line instead. It is not pressed twice, and the user has the next word. */
  async #confirmTaken(text: string): Promise<boolean> {
    const [pane, input] = [this.#pane, this.#input];
    const { reads, status } = pane;
    const { strokes, enters } = input;
    const deadline = performance.now() + ECHO_PATIENCE_MS;
    for (; !this.#isOver; await this.#pause()) {
      const hasBegun = status !== "working" && pane.agent?.reported?.state === "working";
      if (hasBegun || !isInInput(input.look(), text)) {
        const wasCleared = !this.#isStored && input.strokes !== strokes && input.enters === enters;
        return !wasCleared;
      }
      if (performance.now() < deadline) continue;
      // An agent that has drawn nothing has not come to the Enter yet.
      if (pane.reads === reads) return true;
      if (this.#isStored && this.#ledger.store("queued")) this.#isStored = false;
      pane.holdMessages(HOLDS.unsent);
    }
    return this.#isStored;
  }

  #pause(): Promise<void> {
    return delay(this.#pane.hold || this.#mustWaitForTurn() ? SLOW_POLL_MS : POLL_MS);
  }

  /** The message may itself quote a question. */
  #showsQuestion(): boolean {
    if (this.#pane.agent?.reported?.state === "blocked") return true;
    if (!this.#pane.showsDialog()) return false;
    const lines = this.#message.text.slice(-4096).split("\n");
    return !lines.some((_, cursorRow) => showsDialog({ lines: lines.slice(0, cursorRow + 1), cursorRow }));
  }

  #mustWaitForTurn(): boolean {
    return !this.#message.steer && !this.#hasSentLine && this.#pane.agent?.reported?.state === "working";
  }

  /** Enter waits until the delivery is stored, so that no later server can repeat it. */
  #store(): boolean {
    return (this.#isStored ||= this.#ledger.store("delivered"));
  }

  #paste(text: string): boolean {
    return this.#write(encodePaste(text, this.#pane.emulator.modes));
  }

  #write(text: string): boolean {
    return !this.#isOver && this.#pane.write(text) === "accepted";
  }

  /** If the agent ends half-way, the text ends with its terminal. */
  get #isOver(): boolean {
    return this.#pane.pty !== this.#pty || this.#ledger.isCancelled();
  }
}

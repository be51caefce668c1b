import { printable } from "../base/text.ts";
import { channelsOf, paletteRgb } from "./grid/palette.ts";
import { KittyNotifications } from "./kitty-notifications.ts";
import { type ProgramStatus, STATUS_SUPPORT, StatusRecords } from "./status.ts";

/** Every text but a reply's and the clipboard's is free of control characters. */
export type OscEvent =
  | { type: "reply"; text: string }
  | { type: "clipboard"; selection: string; text: string }
  | { type: "notification"; title: string; body: string }
  | { type: "status"; status: ProgramStatus | undefined };

/** In X11's notation, `rgb:rrrr/gggg/bbbb`. */
export interface DefaultColors {
  foreground: string;
  background: string;
}

const TEXT_LIMIT = 1024;

/** Answers a pane's operating system commands, or turns them into events. None is passed on as it came. */
export class OscCommands {
  /** Until a client has said what its terminal uses. */
  readonly colors: DefaultColors = { foreground: "rgb:e5e5/e5e5/e5e5", background: "rgb:0000/0000/0000" };
  readonly #statuses = new StatusRecords();
  readonly #kitty = new KittyNotifications();
  readonly #emit: (event: OscEvent) => void;

  constructor(emit: (event: OscEvent) => void) {
    this.#emit = emit;
  }

  handle(command: string, payload: string): void {
    if (command === "52") return this.#copy(payload);
    if (command === "99") return this.#notifyAsKitty(payload);
    if (command === "7501" && payload.startsWith("?")) return this.#reply(`7501;${STATUS_SUPPORT}`);
    if (command === "7501") return this.#changeStatus(() => this.#statuses.report(payload));

    const text = payload.slice(0, TEXT_LIMIT);
    const [first = "", second = "", ...rest] = text.split(";");
    switch (command) {
      case "4":
        for (const [, index] of text.matchAll(/(\d+);\?/g))
          if (Number(index) < 256) this.#reply(`4;${index};${x11Color(paletteRgb(Number(index)))}`);
        return;
      case "9":
        // With a number first it is one of ConEmu's commands, such as a progress bar.
        return /^\d+$/.test(first) ? undefined : this.#notify("", text);
      case "10":
      case "11":
      case "12":
        return text.split(";").forEach((value, offset) => value === "?" && this.#replyColor(Number(command) + offset));
      case "133":
        return first === "A" ? this.#changeStatus(() => this.#statuses.dropUnfinished()) : undefined;
      case "777":
        return first === "notify" ? this.#notify(second, rest.join(";")) : undefined;
    }
  }

  clearStatus(): void {
    this.#changeStatus(() => this.#statuses.clear());
  }

  #changeStatus(change: () => void): void {
    const before = this.#statuses.summary;
    change();
    const status = this.#statuses.summary;
    if (status !== before) this.#emit({ type: "status", status });
  }

  /** A request to read the clipboard, `?`, is not base64 and gets no answer. */
  #copy(payload: string): void {
    const [head, selection] = /^([cpqs0-7]{0,12});/.exec(payload) ?? [];
    const data = head && payload.slice(head.length);
    if (data && !/[^A-Za-z\d+/=]/.test(data))
      this.#emit({ type: "clipboard", selection: selection || "c", text: Buffer.from(data, "base64").toString() });
  }

  #notifyAsKitty(payload: string): void {
    const taken = this.#kitty.take(payload);
    if (taken && "answer" in taken) this.#reply(`99;${taken.answer}`);
    else if (taken) this.#notify(taken.title, taken.body);
  }

  #notify(title: string, body: string): void {
    this.#emit({ type: "notification", title: printable(title), body: printable(body) });
  }

  /** 10 is the text, 11 the background and 12 the cursor. */
  #replyColor(slot: number): void {
    if (slot <= 12) this.#reply(`${slot};${slot === 11 ? this.colors.background : this.colors.foreground}`);
  }

  #reply(payload: string): void {
    this.#emit({ type: "reply", text: `\x1b]${payload}\x1b\\` });
  }
}

function x11Color(rgb: number): string {
  return `rgb:${channelsOf(rgb)
    .map((value) => (value * 0x101).toString(16).padStart(4, "0"))
    .join("/")}`;
}

// A form that fills the terminal, such as the one for new work in a popup of the room.

import { THEME } from "../../room/view/widgets/theme.ts";
import type { Frame } from "../../terminal/frame.ts";
import type { KeyEvent } from "../../terminal/input/events.ts";
import { truncate } from "../../terminal/width.ts";
import { Field } from "./field.ts";
import { FullScreen } from "./full-screen.ts";

const LABEL_WIDTH = 9;
const MESSAGE_ROWS = 4;

type Outcome = "submitted" | "cancelled";

export class Form {
  /** What went wrong the last time. */
  complaint = "";
  readonly #fields: { field: Field; hint: string }[];
  #index = 0;
  #isLeaving = false;

  constructor(fields: { field: Field; hint: string }[]) {
    this.#fields = fields;
  }

  /** Takes the terminal until the user is done. The fields keep their text for another go. */
  async fill(): Promise<Outcome> {
    using screen = new FullScreen({ mouse: false });
    for (;;) {
      if (!screen.isBehind) screen.show((frame) => this.#draw(frame));
      const event = await screen.next();
      if (event.type === "quit") return "cancelled";
      if (event.type === "paste") this.#field?.insert(event.text);
      const outcome = event.type === "key" && this.#press(event);
      if (outcome) return outcome;
    }
  }

  get #field(): Field | undefined {
    return this.#fields[this.#index]?.field;
  }

  #press(key: KeyEvent): Outcome | void {
    const field = this.#field;
    const wasLeaving = this.#isLeaving;
    const turn = (step: number) =>
      void (this.#index = (this.#index + step + this.#fields.length) % this.#fields.length);
    this.#isLeaving = key.name === "escape" || key.name === "ctrl+c";
    if (this.#isLeaving) {
      const hasDraft = this.#fields.some(({ field }) => field.hasLines && field.text.trim() !== "");
      return wasLeaving || !hasDraft ? "cancelled" : undefined;
    }
    if (key.key === "enter" || key.name === "ctrl+j") return field?.hasLines ? field.insert("\n") : "submitted";
    if (key.key === "tab") return turn(key.name === "tab" ? 1 : -1);
    const step = key.name === "up" ? -1 : key.name === "down" ? 1 : undefined;
    if (!step) field?.press(key);
    else if (!field?.moveByLine(step)) turn(step);
  }

  #draw(frame: Frame): void {
    const { cols: columns, rows } = frame;
    const width = Math.max(2, columns - LABEL_WIDTH - 2);
    const spare = Math.max(1, rows - MESSAGE_ROWS - 3 * this.#fields.length);
    let y = 1;
    for (const { field, hint } of this.#fields) {
      const isCurrent = field === this.#field;
      const { rows: lines, cursor } = field.wrapped(width);
      const height = field.hasLines ? Math.min(Math.max(lines.length, 3), spare) : 1;
      const top = Math.max(0, cursor.y + 1 - height);
      frame.text(1, y, field.label, isCurrent ? THEME.focus : THEME.strong);
      lines.slice(top, top + height).forEach((line, row) => frame.text(LABEL_WIDTH, y + row, line));
      frame.text(LABEL_WIDTH, y + height, truncate(hint, width), THEME.faint);
      const at = { x: LABEL_WIDTH + cursor.x, y: y + cursor.y - top };
      if (isCurrent && at.x < columns && at.y < rows) frame.cursor = at;
      y += height + 2;
    }
    const message = this.#isLeaving ? "Escape again throws the prompt away." : this.complaint;
    const { rows: lines } = new Field("", { text: message }).wrapped(Math.max(2, columns - 2));
    lines.forEach((line, row) => frame.text(1, y + row, line, THEME.notice));
    const enter = this.#field?.hasLines ? "Enter new line" : "Enter start";
    frame.text(1, rows - 1, `Tab next field   ${enter}   Escape cancel`, THEME.faint);
  }
}

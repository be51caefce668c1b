// Text that is being typed, with a cursor that moves by what people see as one character.
import type { KeyEvent } from "../../base/keys.ts";
import { textWidth } from "../../terminal/width.ts";

const characters = (text: string) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
const lastLine = (text: string) => text.slice(text.lastIndexOf("\n") + 1);
const firstLine = (text: string) => text.split("\n", 1)[0] ?? "";
const lastCharacter = (text: string) => characters(lastLine(text)).at(-1) ?? text.slice(-1);
const firstCharacter = (text: string) => characters(firstLine(text))[0] ?? text.slice(0, 1);
const lastWord = (text: string) => text.slice(text.trimEnd().search(/(?<!\S)\S*$/));

export class Field {
  readonly label: string;
  readonly hasLines: boolean;
  #before: string;
  #after = "";

  constructor(label: string, { text = "", hasLines = false } = {}) {
    this.label = label;
    this.hasLines = hasLines;
    this.#before = text;
  }

  get text(): string {
    return this.#before + this.#after;
  }

  insert(text: string): void {
    const lines = text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "");
    this.#before += this.hasLines ? lines : lines.replace(/\s+/g, " ");
  }

  press({ name, text }: KeyEvent): void {
    const [before, after] = [this.#before, this.#after];
    const erase = (part: string) => (this.#before = before.slice(0, before.length - part.length));
    const is = (...names: string[]) => names.includes(name);
    if (is("backspace", "ctrl+h")) erase(lastCharacter(before));
    else if (is("ctrl+w", "alt+backspace")) erase(lastWord(before));
    else if (is("ctrl+u")) erase(lastLine(before));
    else if (is("delete", "ctrl+d")) this.#after = after.slice(firstCharacter(after).length);
    else if (is("ctrl+k")) this.#after = after.slice(firstLine(after).length);
    else if (is("left", "ctrl+b")) this.#move(-lastCharacter(before).length);
    else if (is("right", "ctrl+f")) this.#move(firstCharacter(after).length);
    else if (is("home", "ctrl+a")) this.#move(-lastLine(before).length);
    else if (is("end", "ctrl+e")) this.#move(firstLine(after).length);
    else this.insert(text);
  }

  /** False at the first or the last line. */
  moveByLine(step: 1 | -1): boolean {
    if (!(step < 0 ? this.#before : this.#after).includes("\n")) return false;
    const column = characters(lastLine(this.#before)).length;
    this.#move(step < 0 ? -lastLine(this.#before).length - 1 : firstLine(this.#after).length + 1);
    this.#move(-lastLine(this.#before).length);
    this.#move(characters(firstLine(this.#after)).slice(0, column).join("").length);
    return true;
  }

  /** The text in rows of at most `width` columns, and the cursor's place among them. */
  wrapped(width: number) {
    const rows = [""];
    let [x, cursor] = [0, { x: 0, y: 0 }];
    for (const part of ["before", "after"]) {
      for (const character of (part === "before" ? this.#before : this.#after).split(/(\n)/).flatMap(characters)) {
        const shown = character === "\t" ? " " : character.replace("\n", "");
        const columns = textWidth(shown);
        if (character === "\n" || x + columns > width) [x, rows[rows.length]] = [0, ""];
        rows[rows.length - 1] += shown;
        x += columns;
      }
      if (part === "before") cursor = { x, y: rows.length - 1 };
    }
    return { rows, cursor };
  }

  #move(distance: number): void {
    const [{ text }, at] = [this, this.#before.length + distance];
    [this.#before, this.#after] = [text.slice(0, at), text.slice(at)];
  }
}

import type { KeyEvent } from "../../../terminal/input/events.ts";

const LONGEST_LINE = 200;

/** A line being typed, after one more key. */
export function editLine(line: string, { name, text }: KeyEvent): string {
  if (name === "backspace" || name === "ctrl+h") return line.replace(/.$/u, "");
  if (name === "ctrl+w") return line.replace(/\S*\s*$/, "");
  if (name === "ctrl+u") return "";
  return line.length < LONGEST_LINE ? line + text : line;
}

/** A line being typed, after a paste. Its newlines press nothing. */
export function pasteIntoLine(line: string, pasted: string): string {
  return (line + pasted.replace(/\p{Cc}+/gu, " ").trim()).slice(0, LONGEST_LINE).toWellFormed();
}

export function isCancel({ name }: KeyEvent): boolean {
  return name === "escape" || name === "ctrl+c";
}

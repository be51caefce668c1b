// An agent's screen, read for its input. Claude Code, Codex, Gemini CLI and opencode keep the terminal's cursor where
// the next character goes, even while they hide it.
import type { Emulator } from "../../terminal/emulator.ts";

export interface ScreenView {
  lines: string[];
  /** The number of the first. */
  top: number;
  cursorRow: number;
  /** The cursor's row, as far as the cursor. */
  beforeCursor: string;
  /** What stands between a prompt mark and the cursor. Undefined if the cursor follows no such mark. */
  input: string | undefined;
  /** The bright text after the lowest mark, squeezed: the input of a program that parks its cursor elsewhere. */
  lowestPrompt: string;
  /** Whether text follows the cursor that is too bright to be the hint of an empty input. */
  hasTextAfterCursor: boolean;
  takesPastes: boolean;
}

/** `> `, `aider> `, `│ ❯ ` or opencode's bar. Gemini CLI shows `*` when it approves everything. */
const PROMPT_MARK = /^[\s│|]*(?:[\w-]*[>❯›]|[*┃])(?:\s|$)/;
/** The later rows of an input are indented as far as its first, inside the box if there is one. */
const LATER_ROW = /^(?:\s*[│|])?\s\s|^$/;

export function viewScreen(emulator: Emulator): ScreenView {
  const { screenLine, cols, cursor } = emulator;
  const rows = Array.from({ length: emulator.rows }, (_, row) => emulator.line(screenLine + row));
  const cells = emulator.cells(screenLine + cursor.y);
  // On a full row the cursor rests on the last character.
  const beforeCursor = cells.slice(0, cursor.x === cols - 1 ? cols : cursor.x).join("");
  const upToCursor = [...rows.slice(0, cursor.y), { text: beforeCursor, wrapped: rows[cursor.y]?.wrapped ?? false }];
  const marked = rows.findLastIndex(({ text }) => PROMPT_MARK.test(text));
  const markWidth = PROMPT_MARK.exec(rows[marked]?.text ?? "")?.[0].length ?? cols;
  const isTyped = (_: string, x: number) => x >= markWidth && emulator.isBrightText(screenLine + marked, x);
  return {
    top: screenLine,
    lowestPrompt: squeezed(
      emulator
        .cells(screenLine + marked)
        .filter(isTyped)
        .join(""),
    ),
    lines: rows.map(({ text }) => text),
    cursorRow: cursor.y,
    beforeCursor,
    input: beforeCursor === "" ? undefined : inputOf(upToCursor),
    // The cell under the cursor is left out, since a program that draws its own cursor restyles it.
    hasTextAfterCursor: [1, 2].some((step) => emulator.isBrightText(screenLine + cursor.y, cursor.x + step)),
    takesPastes: emulator.modes.bracketedPaste,
  };
}

/** Text without what a box and its scroll arrows can add or take away. A terminal that echoes shows a paste's markers too. */
export function squeezed(text: string): string {
  return text.normalize().replace(/\^\[\[20[01]~|[\s|↑↓\u2500-\u259f\p{Cf}\p{Variation_Selector}]/gu, "");
}

export function occurrences(part: string, { lines }: ScreenView): number {
  return part === "" ? 0 : squeezed(lines.join("")).split(part).length - 1;
}

function inputOf(rows: { text: string; wrapped: boolean }[]): string | undefined {
  const first = rows.findLastIndex(
    ({ text, wrapped }) => !wrapped && (PROMPT_MARK.test(text) || !LATER_ROW.test(text)),
  );
  const text = rows
    .slice(Math.max(0, first))
    .map((row) => row.text)
    .join(" ");
  return PROMPT_MARK.test(text) ? text.replace(PROMPT_MARK, "").trim() : undefined;
}

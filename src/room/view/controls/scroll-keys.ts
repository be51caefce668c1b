// The keys of the scrollback, which are those of less and vi.
import type { TextPoint } from "../../../terminal/emulator.ts";
import type { KeyEvent } from "../../../terminal/input/events.ts";
import { latinKey } from "../../../terminal/input/latin-key.ts";
import type { Scroll, Search } from "../scroll.ts";
import type { View } from "../view.ts";
import { editLine, isCancel } from "../widgets/line-editing.ts";

interface ScrollKey {
  keys: string[];
  does: string;
  run(scroll: Scroll, view: View): void;
}

const step = (lines: number, columns: number) => (scroll: Scroll) =>
  scroll.moveTo({ line: scroll.cursor.line + lines, x: scroll.cursor.x + columns });

const page = (share: number) => (scroll: Scroll) => {
  const { cursor } = scroll;
  const lines = Math.sign(share) * Math.ceil(Math.abs(share) * scroll.pane.emulator.rows);
  scroll.scrollBy(lines);
  scroll.moveTo({ ...cursor, line: cursor.line + lines });
};

const select = (unit: "character" | "line") => (scroll: Scroll) => {
  scroll.selection =
    scroll.selection?.unit === unit ? undefined : { anchor: scroll.selection?.anchor ?? scroll.cursor, unit };
};

export const SCROLL_KEYS: ScrollKey[] = [
  { keys: ["left", "h"], does: "left", run: step(0, -1) },
  { keys: ["down", "j"], does: "down", run: step(1, 0) },
  { keys: ["up", "k"], does: "up", run: step(-1, 0) },
  { keys: ["right", "l"], does: "right", run: step(0, 1) },
  { keys: ["w"], does: "the next word", run: (scroll) => moveByWord(scroll, 1, "start") },
  { keys: ["b"], does: "the start of the word", run: (scroll) => moveByWord(scroll, -1, "start") },
  { keys: ["e"], does: "the end of the word", run: (scroll) => moveByWord(scroll, 1, "end") },
  { keys: ["home", "0"], does: "the start of the line", run: step(0, -Infinity) },
  { keys: ["end", "$"], does: "the end of the line", run: moveToLineEnd },
  { keys: ["pageup", "ctrl+b"], does: "a page up", run: page(-1) },
  { keys: ["pagedown", "ctrl+f"], does: "a page down", run: page(1) },
  { keys: ["ctrl+u"], does: "half a page up", run: page(-0.5) },
  { keys: ["ctrl+d"], does: "half a page down", run: page(0.5) },
  { keys: ["g"], does: "the first line", run: step(-Infinity, -Infinity) },
  { keys: ["G"], does: "the last line", run: step(Infinity, -Infinity) },
  { keys: ["?"], does: "search up", run: (scroll) => void (scroll.prompt = { direction: "up", query: "" }) },
  { keys: ["/"], does: "search down", run: (scroll) => void (scroll.prompt = { direction: "down", query: "" }) },
  { keys: ["n"], does: "the next match", run: (scroll, view) => search(view, scroll, scroll.lastSearch) },
  {
    keys: ["N"],
    does: "the match before",
    run: (scroll, view) => search(view, scroll, reversed(scroll.lastSearch)),
  },
  { keys: ["v", "space"], does: "select from here", run: select("character") },
  { keys: ["V"], does: "select whole lines", run: select("line") },
  { keys: ["y", "enter"], does: "copy, and go back to the program", run: copyAndLeave },
  { keys: ["q", "escape", "ctrl+c"], does: "go back to the program", run: leave },
];

export function pressInScroll(view: View, scroll: Scroll, key: KeyEvent): "taken" | "passed-on" {
  if (scroll.prompt) typeSearch(view, scroll, scroll.prompt, key);
  else if (scroll.takesKeys || (["pageup", "pagedown", "escape"].includes(key.name) && !scroll.isAtBottom)) {
    const { name } = latinKey(key);
    SCROLL_KEYS.find(({ keys }) => keys.includes(name))?.run(scroll, view);
    if (!scroll.takesKeys && scroll.isAtBottom) leave(scroll, view);
  } else {
    leave(scroll, view);
    return "passed-on";
  }
  return "taken";
}

function typeSearch(view: View, scroll: Scroll, prompt: Search, key: KeyEvent): void {
  if (key.name !== "enter" && !isCancel(key)) return void (prompt.query = editLine(prompt.query, key));
  scroll.prompt = undefined;
  if (key.name !== "enter") return;
  scroll.lastSearch = { ...prompt, query: prompt.query || (scroll.lastSearch?.query ?? "") };
  search(view, scroll, scroll.lastSearch);
}

function search(view: View, scroll: Scroll, wanted: Search | undefined): void {
  if (wanted?.query && scroll.find(wanted) === "not-found") view.say(`not found: ${wanted.query}`);
}

function reversed(search: Search | undefined): Search | undefined {
  return search && { ...search, direction: search.direction === "up" ? "down" : "up" };
}

function copyAndLeave(scroll: Scroll, view: View): void {
  view.copy(scroll.selectedText());
  leave(scroll, view);
}

function leave({ pane }: Scroll, view: View): void {
  view.scrolls.delete(pane);
}

function moveToLineEnd(scroll: Scroll): void {
  const { line } = scroll.cursor;
  scroll.moveTo({ line, x: scroll.pane.emulator.cells(line).findLastIndex((cell) => cell !== " ") });
}

/** A word is whatever stands between spaces. */
function moveByWord(scroll: Scroll, direction: 1 | -1, edge: "start" | "end"): void {
  const { emulator } = scroll.pane;
  const isAhead = ({ line, x }: TextPoint) => line !== scroll.cursor.line || (x - scroll.cursor.x) * direction > 0;
  for (
    let line = scroll.cursor.line;
    line >= emulator.firstLine && line < emulator.screenLine + emulator.rows;
    line += direction
  ) {
    const cells = emulator.cells(line);
    const edges = cells.flatMap((cell, x) =>
      cell !== " " && (cells[edge === "start" ? x - 1 : x + 1] ?? " ") === " " ? { line, x } : [],
    );
    const next = direction === 1 ? edges.find(isAhead) : edges.findLast(isAhead);
    if (next) return scroll.moveTo(next);
  }
}

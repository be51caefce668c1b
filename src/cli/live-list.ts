// A list that fills the terminal, keeps itself up to date, and has one chosen row.
import { emitKeypressEvents, type Key } from "node:readline";
import { catchInterrupts } from "../base/interrupts.ts";
import { paint } from "./output.ts";

/** The alternate screen, with no cursor and no wrapping. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";
const STEPS: Record<string, number> = { up: -1, k: -1, down: 1, j: 1, pageup: -10, pagedown: 10 };

export interface Frame {
  above: string[];
  /** The headings, and a line for each row. They are shown two columns in. */
  table: string;
  chosen: number;
  below: string[];
}

export interface LiveList {
  frame(): Frame;
  choose(row: number): void;
  /** Beside `enter`, the keys that end the view so that the caller can act on the chosen row. */
  keys?: string[];
  /** Calls `draw` at each change, until `signal` aborts. The view ends when it returns. */
  follow(draw: () => void, signal: AbortSignal): Promise<void>;
}

/** Returns the key that ended it, or undefined if the user left or there is nothing more to follow. */
export async function showLiveList(list: LiveList): Promise<string | undefined> {
  const { stdin, stdout } = process;
  const over = new AbortController();
  let pressed: string | undefined;
  let drawn = "";
  const draw = () => {
    const text = over.signal.aborted ? drawn : textOf(list.frame(), stdout.rows || 24);
    if (text !== drawn) stdout.write((drawn = text));
  };
  const redraw = () => {
    drawn = "";
    draw();
  };
  const onKey = (_text: unknown, { name = "", ctrl }: Key) => {
    const key = name === "return" ? "enter" : name;
    if (over.signal.aborted || (ctrl && key !== "c")) return;
    if (key === "enter" || list.keys?.includes(key)) pressed = key;
    if (pressed !== undefined || key === "q" || key === "escape" || ctrl) return over.abort();
    const { table, chosen } = list.frame();
    const last = table.split("\n").length - 2;
    const step = STEPS[key];
    if (step && last >= 0) list.choose(Math.max(0, Math.min(chosen + step, last)));
    if (/^[1-9]$/.test(key) && Number(key) - 1 <= last) list.choose(Number(key) - 1);
    draw();
  };

  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on("keypress", onKey).resume();
  stdout.on("resize", redraw).write(ENTER);
  const releaseInterrupts = catchInterrupts(() => over.abort());
  try {
    draw();
    const left = new Promise((resolve) => over.signal.addEventListener("abort", resolve));
    await Promise.race([left, list.follow(draw, over.signal)]);
    return pressed;
  } finally {
    over.abort();
    releaseInterrupts();
    stdout.off("resize", redraw).write(LEAVE);
    stdin.off("keypress", onKey).setRawMode(false).pause();
  }
}

function textOf({ above, table, chosen, below }: Frame, height: number): string {
  const [headings, ...rows] = table.split("\n");
  const room = Math.max(1, height - above.length - below.length - 2);
  const first = Math.max(0, chosen + 1 - room);
  const marked = rows.map((row, index) => `${index === chosen ? paint.cyan("›") : " "} ${row}`);
  const hidden = [first > 0 && `↑ ${first} more`, rows.length > first + room && `↓ ${rows.length - first - room} more`];
  const more = paint.dim(`  ${hidden.filter(Boolean).join("  ")}`);
  const lines = [...above, `  ${headings}`, ...marked.slice(first, first + room), more, ...below].slice(0, height);
  return `\x1b[?2026h\x1b[H${lines.map((line) => `\x1b[2K${line}`).join("\r\n")}\x1b[J\x1b[?2026l`;
}

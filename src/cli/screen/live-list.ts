// A list that fills the terminal, keeps itself up to date, and has one chosen row.
import { paint } from "../output.ts";
import { FullScreen } from "./full-screen.ts";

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
  using screen = new FullScreen({ mouse: false });
  const over = new AbortController();
  let drawn = "";
  const draw = () => {
    const text = over.signal.aborted ? drawn : textOf(list.frame(), screen.size.rows);
    if (text !== drawn) process.stdout.write((drawn = text));
  };
  async function readKeys(): Promise<string | undefined> {
    for (;;) {
      draw();
      const event = await screen.next();
      if (event.type === "quit") return undefined;
      if (event.type === "redraw") drawn = "";
      if (event.type !== "key") continue;
      const { name } = event;
      if (name === "enter" || list.keys?.includes(name)) return name;
      if (["q", "escape", "ctrl+c"].includes(name)) return undefined;
      move(list, name);
    }
  }
  try {
    return await Promise.race([readKeys(), list.follow(draw, over.signal).then(() => undefined)]);
  } finally {
    over.abort();
  }
}

function move(list: LiveList, key: string): void {
  const { table, chosen } = list.frame();
  const last = table.split("\n").length - 2;
  const step = STEPS[key];
  if (step && last >= 0) list.choose(Math.max(0, Math.min(chosen + step, last)));
  if (/^[1-9]$/.test(key) && Number(key) - 1 <= last) list.choose(Number(key) - 1);
}

function textOf({ above, table, chosen, below }: Frame, height: number): string {
  const [headings, ...rows] = table.split("\n");
  const room = Math.max(1, height - above.length - below.length - 2);
  const first = Math.max(0, chosen + 1 - room);
  const marked = rows.map((row, index) => `${index === chosen ? paint.cyan("›") : " "} ${row}`);
  const hidden = [first > 0 && `↑ ${first} more`, rows.length > first + room && `↓ ${rows.length - first - room} more`];
  const more = paint.dim(`  ${hidden.filter(Boolean).join("  ")}`);
  const lines = [...above, `  ${headings}`, ...marked.slice(first, first + room), more, ...below].slice(0, height);
  return `\x1b[?2026h\x1b[?25l\x1b[H${lines.map((line) => `\x1b[2K${line}`).join("\r\n")}\x1b[J\x1b[?2026l`;
}

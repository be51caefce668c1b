// The viewer's keys and the mouse. The help is made from this table.

import type { MouseEvent } from "../../../terminal/input/events.ts";
import * as act from "./actions.ts";
import { showKeys } from "./dialogs.ts";
import type { Page } from "./page.ts";
import type { Row } from "./rows.ts";
import type { Viewer } from "./viewer.ts";

/** A string goes on the last line. The others end this tree's turn on the screen. */
export type Outcome = string | void | { leave: "quit" | "next" | "previous" | "landing" };

export interface Binding {
  keys: string[];
  /** Absent if the line before it in the help covers it. */
  help?: [label: string, does: string];
  /** It waits for git or for the room. */
  busy?: string;
  run(viewer: Viewer): Outcome | Promise<Outcome>;
}

const WHEEL_ROWS = 3;

const move = (how: (page: Page) => void) => (viewer: Viewer) => how(viewer.page);
const jump = (step: 1 | -1, what: string, fits: (row: Row) => boolean) => (viewer: Viewer) =>
  viewer.page.jump(step, fits) ? undefined : `there is no ${step > 0 ? "next" : "previous"} ${what}`;
const isHunk = (row: Row) => row.kind === "line" && row.startsHunk;
const isFile = (row: Row) => row.kind === "title";

// oxfmt-ignore
export const BINDINGS: Binding[] = [
  { keys: ["j", "down", "ctrl+n"], help: ["j k", "down, up"], run: move((page) => page.moveTo(page.cursor + 1)) },
  { keys: ["k", "up", "ctrl+p"], run: move((page) => page.moveTo(page.cursor - 1)) },
  { keys: ["ctrl+e"], run: move((page) => page.slide(1)) },
  { keys: ["ctrl+y"], run: move((page) => page.slide(-1)) },
  { keys: ["space", "f", "ctrl+f", "pagedown"], help: ["Space b", "a page down, up"], run: move((page) => page.scroll(page.height - 1)) },
  { keys: ["b", "ctrl+b", "pageup"], run: move((page) => page.scroll(1 - page.height)) },
  { keys: ["d", "ctrl+d"], help: ["d u", "half a page"], run: move((page) => page.scroll(page.height >> 1)) },
  { keys: ["u", "ctrl+u"], run: move((page) => page.scroll(-(page.height >> 1))) },
  { keys: ["g", "home"], help: ["g G", "the top, the end"], run: move((page) => page.moveTo(0)) },
  { keys: ["G", "end"], run: move((page) => page.moveTo(Infinity)) },
  { keys: ["]"], help: ["] [", "next, previous hunk"], run: jump(1, "hunk", isHunk) },
  { keys: ["["], run: jump(-1, "hunk", isHunk) },
  { keys: ["}", "tab"], help: ["} {", "next, previous file"], run: jump(1, "file", isFile) },
  { keys: ["{", "shift+tab"], run: jump(-1, "file", isFile) },
  { keys: ["l"], help: ["l", "the list of files"], run: move((page) => page.row?.file ? page.goTo("entry", page.row.file) : page.moveTo(0)) },
  { keys: ["enter"], help: ["Enter", "go to a listed file"], run: open },
  { keys: ["o", "z"], help: ["o", "fold or unfold a file"], run: move((page) => page.row?.file && page.toggleFold(page.row.file)) },
  { keys: ["/"], help: ["/ ? n N", "search, and again"], run: (viewer) => act.search(viewer, 1) },
  { keys: ["?"], run: (viewer) => act.search(viewer, -1) },
  { keys: ["n"], run: (viewer) => act.searchAgain(viewer, 1) },
  { keys: ["N"], run: (viewer) => act.searchAgain(viewer, -1) },
  { keys: ["escape"], run: move((page) => (page.query = "")) },
  { keys: ["e"], help: ["e", "edit at this line"], run: act.edit },
  { keys: ["c"], help: ["c", "comment, or edit one"], run: act.comment },
  { keys: ["x", "delete"], help: ["x", "drop a comment"], run: act.dropComment },
  { keys: ["s"], help: ["s", "send the comments"], busy: "sending", run: act.send },
  { keys: ["a"], help: ["a", "approve, or withdraw"], busy: "approving", run: act.toggleApproval },
  { keys: ["L"], help: ["L", "land"], run: async (viewer) => (await act.land(viewer)) ?? { leave: "landing" } },
  { keys: ["R"], help: ["R", "rewind"], run: act.chooseRewind },
  { keys: ["v"], help: ["v", "all, new, or one turn"], busy: "reading", run: act.nextScope },
  { keys: ["<"], help: ["< >", "earlier, later turn"], busy: "reading", run: (viewer) => act.stepTurn(viewer, 1) },
  { keys: [">"], busy: "reading", run: (viewer) => act.stepTurn(viewer, -1) },
  { keys: ["r", "ctrl+l"], help: ["r", "read the tree again"], busy: "reading", run: (viewer) => viewer.reload() },
  { keys: ["J"], help: ["J K", "next, previous tree"], run: () => ({ leave: "next" }) },
  { keys: ["K"], run: () => ({ leave: "previous" }) },
  { keys: ["h", "f1"], run: (viewer) => showKeys(viewer, BINDINGS.flatMap(({ help }) => (help ? [help] : []))) },
  { keys: ["ctrl+z"], run: ({ screen }) => screen.lend(() => void process.kill(0, "SIGTSTP")) },
  { keys: ["q", "ctrl+c"], help: ["q", "quit"], run: () => ({ leave: "quit" }) },
];

export function point(viewer: Viewer, { action, button, y }: MouseEvent): void {
  const { page, pageTop } = viewer;
  if (action === "wheel" && (button === "up" || button === "down"))
    page.slide(button === "up" ? -WHEEL_ROWS : WHEEL_ROWS);
  const index = page.top + y - pageTop;
  if (action !== "press" || button !== "left" || y < pageTop || y >= pageTop + page.height || !page.rows[index]) return;
  page.cursor = index;
  if (page.row?.kind === "entry" || page.row?.kind === "title") open(viewer);
}

function open({ page }: Viewer): void {
  const { row } = page;
  if (row?.kind === "entry") page.goTo("title", row.file);
  else if (row?.kind === "title") page.toggleFold(row.file);
  else page.moveTo(page.cursor + 1);
}

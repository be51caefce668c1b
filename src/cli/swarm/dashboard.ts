// The live view. It only reads records, so leaving it, or losing the terminal, changes nothing for the candidates.
import { emitKeypressEvents, type Key } from "node:readline";
import { catchInterrupts } from "../../base/interrupts.ts";
import { roomSettings } from "../../launch/launch-context.ts";
import { enclosingRoom, ensure } from "../../room/client.ts";
import { paneOf } from "../../swarm/panes.ts";
import { type Candidate, type Race, readSwarm, type Swarm } from "../../swarm/records.ts";
import { followSwarm } from "../../swarm/refresh.ts";
import { type SwarmView, viewOf } from "../../swarm/view.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { paint } from "../output.ts";
import { attach } from "../room/attach.ts";
import { heading, standings } from "./results-table.ts";

/** The alternate screen, with no cursor and no wrapping. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";
const STEPS: Record<string, number> = { up: -1, k: -1, down: 1, j: 1 };
/** The lines of a frame that are not candidates. */
const FRAME_LINES = 5;

/** Returns the swarm as it stood when it ended or the user left. */
export async function showDashboard(context: Context, id: string): Promise<Swarm> {
  const cursor = { row: 0 };
  for (;;) {
    const { swarm, wish } = await watch(context, id, cursor);
    const chosen = swarm.candidates[cursor.row];
    if (wish !== "open" || !chosen) return swarm;
    await visit(context, swarm.race, chosen);
  }
}

async function watch(context: Context, id: string, cursor: { row: number }) {
  const { stdin, stdout } = process;
  const state: { swarm: Swarm; wish?: "open" | "leave" } = { swarm: readSwarm(context.repo, id) };
  let drawn = "";
  const draw = () => {
    const frame = frameOf(viewOf(context.repo, state.swarm), cursor.row, stdout.rows || 24);
    if (frame !== drawn) stdout.write((drawn = frame));
  };
  const redraw = () => (drawn = "");
  const leave = () => (state.wish = "leave");
  const onKey = (_text: unknown, { name = "", ctrl }: Key) => {
    if (state.wish) return;
    if (name === "q" || name === "escape" || (ctrl && name === "c")) leave();
    if (name === "return" || name === "enter") state.wish = "open";
    const row = /^[1-9]$/.test(name) ? Number(name) - 1 : cursor.row + (STEPS[name] ?? 0);
    if (state.swarm.candidates[row]) cursor.row = row;
    draw();
  };

  emitKeypressEvents(stdin);
  stdin.setRawMode(true).on("keypress", onKey).resume();
  stdout.on("resize", redraw).write(ENTER);
  const releaseInterrupts = catchInterrupts(leave);
  try {
    for await (state.swarm of followSwarm(context, id)) {
      if (state.wish) break;
      draw();
    }
    return state;
  } finally {
    releaseInterrupts();
    stdout.off("resize", redraw).write(LEAVE);
    stdin.off("keypress", onKey).setRawMode(false).pause();
  }
}

function frameOf(view: SwarmView, selected: number, height: number): string {
  const [headings, ...rows] = standings(view).split("\n");
  const room = Math.max(1, height - FRAME_LINES);
  const first = Math.max(0, selected + 1 - room);
  const lines = [
    heading(view),
    "",
    `  ${headings}`,
    ...rows.map((row, index) => `${index === selected ? paint.cyan("›") : " "} ${row}`).slice(first, first + room),
    "",
    paint.dim("↑↓ choose   Enter open its pane   q leave; the agents go on"),
  ];
  return `\x1b[?2026h\x1b[H${lines.map((line) => `\x1b[2K${line}`).join("\r\n")}\x1b[J\x1b[?2026l`;
}

/** Inside the room this only changes tabs. Outside, it attaches until the user detaches. */
async function visit(context: Context, race: Race, candidate: Candidate): Promise<void> {
  using room = await ensure(race.room);
  const pane = await paneOf(context, room, race, candidate);
  if (enclosingRoom() === race.room) await room.request("pane.focus", { address: pane });
  else await attach(room, { pane, settings: await roomSettings(race.room, context) });
}

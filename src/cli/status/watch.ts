// `status --watch`. Each key runs a rimz command, so that it works alike in any repository and on any host.
import { runUsersTool } from "../../base/child/users-tool.ts";
import { ownProgram } from "../../base/paths.ts";
import { printable, shellLine } from "../../base/text.ts";
import { enclosingRoom } from "../../room/client.ts";
import { StatusFollower } from "../../status/follow.ts";
import { keyOf, type Row } from "../../status/report.ts";
import { paint } from "../output.ts";
import { type Frame, showLiveList } from "../screen/live-list.ts";
import { PAUSE } from "../screen/pause.ts";
import { agentText, cut, factsOf, nextOf, rowsOf, statusTable, summaryOf, tasksText, unreachableLine } from "./text.ts";

const HELP = "↑↓ choose   Enter attach   r review   c check   l land   q quit";
const COMMANDS: Record<string, string[]> = { r: ["review"], c: ["check"], l: ["land"] };

export async function watchStatus(hosts: string[], here: string | undefined): Promise<void> {
  const follower = new StatusFollower(hosts);
  const rows = () => (follower.report ? rowsOf(follower.report) : []);
  /** Until the user chooses a row, the choice is whichever needs them most. */
  let key: string | undefined;
  const chosen = () =>
    Math.max(
      0,
      rows().findIndex((row) => keyOf(row) === key),
    );

  function frame(): Frame {
    const { report } = follower;
    const columns = process.stdout.columns || 80;
    const row = rows()[chosen()];
    const missing = (report?.unreachable ?? []).map((one) => paint.yellow(cut(unreachableLine(one), columns)));
    const tasks = report ? tasksText(report, { columns, here }).split("\n").filter(Boolean) : [];
    const details = row ? detailsOf(row).map((line) => cut(line, columns)) : [];
    return {
      above: [report ? summaryOf(report) : "reading…", ""],
      table: row ? statusTable(rows(), { columns: columns - 2, here }).text : "",
      chosen: chosen(),
      below: [
        ...details,
        ...(row ? [`${paint.cyan("next:")} ${cut(nextOf(row, { columns, here }), columns - 6)}`] : []),
        ...tasks.slice(0, (process.stdout.rows || 24) / 3),
        ...missing,
        paint.dim(HELP),
      ],
    };
  }

  let blocked: string[] | undefined;
  function ringIfNewlyBlocked(): void {
    if (!follower.report) return;
    const now = rows().flatMap((row) => (row.stage === "blocked" ? keyOf(row) : []));
    if (now.some((one) => blocked?.includes(one) === false)) process.stdout.write("\x07");
    blocked = now;
  }

  for (;;) {
    const pressed = await showLiveList({
      frame,
      choose: (index) => (key = rows().map(keyOf)[index]),
      keys: ["a", ...Object.keys(COMMANDS)],
      follow: (draw, signal) =>
        follower.follow(() => {
          ringIfNewlyBlocked();
          draw();
        }, signal),
    });
    if (pressed === undefined) return follower.settle();
    const row = rows()[chosen()];
    const command = COMMANDS[pressed];
    if (row && !command) attachTo(row);
    if (row?.path && command) {
      process.stdout.write(`\n${paint.bold(printable(["rimz", ...command, row.name].join(" ")))}\n`);
      runUsersTool(
        `${rimzLine(row, row.repo, [...command, "--", row.name])} ${pressed === "r" ? "||" : ";"} { ${PAUSE}; }`,
      );
    }
  }
}

/** What the row's own line may have had to cut. */
function detailsOf(row: Row): string[] {
  const agents = row.agents.map((agent) => [agentText(agent), agent.reason].filter(Boolean).join(": "));
  return [row.prompt ?? "", [...agents, ...factsOf(row)].join(" · ")];
}

/** A tree without an agent's pane gets a shell. Inside its own room, the focus is all that has to move. */
function attachTo(row: Row): void {
  const { address, room } = row.agents.find((agent) => agent.address) ?? {};
  if (!address || !room) {
    if (row.path) runUsersTool(rimzLine(row, row.repo, ["run", `--worktree=${row.name}`]));
    return;
  }
  const isInside = row.host === null && enclosingRoom() === room;
  const words = isInside ? ["agents", "focus", address] : ["attach", "--focus", address];
  runUsersTool(`${rimzLine(row, room, words)} || { ${PAUSE}; }`);
}

function rimzLine({ host }: Row, root: string, words: string[]): string {
  return shellLine([...ownProgram("rimz"), `--root=${root}`, ...(host === null ? [] : [`--host=${host}`]), ...words]);
}

import type { PaneInfo, Status } from "../../room/protocol.ts";
import { paint } from "../output.ts";
import { table } from "../table.ts";

const COLOURS: Partial<Record<Status, (text: string) => string>> = {
  working: paint.cyan,
  blocked: paint.yellow,
  done: paint.green,
  exited: paint.dim,
};

/** The room's agents, with what they are beside how they are doing. */
export function agentRows(panes: PaneInfo[]) {
  return panes.flatMap(({ id, handle, channel, agent, status, reason, pid, cwd, tree }) =>
    agent ? { id, handle, channel, ...agent, status, reason, pid, cwd, worktree: tree?.name ?? null } : [],
  );
}

export function agentTable(agents: ReturnType<typeof agentRows>): string {
  return table(
    ["AGENT", "KIND", "TEAM", "STATUS"],
    agents.map(({ handle, channel, kind, team, status, reason }) => [
      `@${handle}#${channel}`,
      kind,
      team ?? "-",
      [reason ? `${status}: ${reason}` : status, COLOURS[status] ?? String],
    ]),
  );
}

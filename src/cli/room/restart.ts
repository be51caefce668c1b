import { planRestart } from "../../launch/resume/restart.ts";
import { findRoomRoot } from "../../room/client.ts";
import type { PaneInfo } from "../../room/protocol.ts";
import type { Invocation } from "../command.ts";
import type { Result } from "../output.ts";
import { askAbout, panesResult } from "./ask.ts";

/** An agent goes back into its conversation, and any other program runs as it was launched. */
export async function restartPanes(
  panes: PaneInfo[],
  call: Pick<Invocation<{}, {}>, "format" | "reporter">,
): Promise<Result> {
  const { reporter } = call;
  const room = await findRoomRoot();
  const restarts = [];
  for (const pane of panes)
    restarts.push({ pane, plan: pane.agent ? await planRestart(room, pane, reporter) : undefined });
  const results = await Promise.all(
    restarts.map(({ pane, plan }) =>
      askAbout(pane.agent ? "agent.restart" : "pane.restart", { address: pane.id, ...plan }),
    ),
  );
  return panesResult("restarted", { panes: results.flatMap(({ panes }) => panes) }, call);
}

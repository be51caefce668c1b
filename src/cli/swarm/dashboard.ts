// The live view. It only reads records, so leaving it, or losing the terminal, changes nothing for the candidates.
import { roomSettings } from "../../launch/launch-context.ts";
import { enclosingRoom, ensure } from "../../room/client.ts";
import { paneOf } from "../../swarm/panes.ts";
import { type Candidate, type Race, readSwarm, type Swarm } from "../../swarm/records.ts";
import { followSwarm } from "../../swarm/refresh.ts";
import { viewOf } from "../../swarm/view.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { paint } from "../output.ts";
import { attach } from "../room/attach.ts";
import { showLiveList } from "../screen/live-list.ts";
import { heading, standings } from "./results-table.ts";

const HELP = "↑↓ choose   Enter open its pane   q quit; the agents go on";

/** Returns the swarm as it stood when it ended or the user left. */
export async function showDashboard(context: Context, id: string): Promise<Swarm> {
  for (let chosen = 0; ;) {
    let swarm = readSwarm(context.repo, id);
    const pressed = await showLiveList({
      frame() {
        const view = viewOf(context.repo, swarm);
        return { above: [heading(view), ""], table: standings(view), chosen, below: [paint.dim(HELP)] };
      },
      choose: (row) => (chosen = row),
      async follow(draw, signal) {
        for await (const latest of followSwarm(context, id)) {
          if (signal.aborted) break;
          swarm = latest;
          draw();
        }
      },
    });
    const candidate = swarm.candidates[chosen];
    if (!pressed || !candidate) return swarm;
    await visit(context, swarm.race, candidate);
  }
}

/** Inside the room this only changes tabs. Outside, it attaches until the user detaches. */
async function visit(context: Context, race: Race, candidate: Candidate): Promise<void> {
  using room = await ensure(race.room);
  const pane = await paneOf(context, room, race, candidate);
  if (enclosingRoom() === race.room) await room.request("pane.focus", { address: pane });
  else await attach(room, { pane, settings: await roomSettings(race.room, context) });
}

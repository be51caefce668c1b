import { inheritedEnvironment } from "../git/environment.ts";
import { RoomClient } from "../room/rpc/connection.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type Candidate, logPathOf, type Race, treeNameOf } from "./records.ts";

const SHOW_LOG = `cat "$1.old" "$1" 2> /dev/null | tail -n 2000; printf '\\nrimz: Enter closes this pane'; read -r _`;

/** The id of the candidate's pane. One that has ended gets a new pane, with the end of its log. */
export async function paneOf({ repo }: Context, room: RoomClient, race: Race, candidate: Candidate) {
  const channel = treeNameOf(race, candidate);
  const { panes } = await room.request("pane.list", {});
  const open = panes.find((pane) => pane.channel === channel && pane.handle === candidate.name);
  if (open) return open.id;
  const argv = ["/bin/sh", "-c", SHOW_LOG, "sh", logPathOf(repo, race, candidate)];
  const cell = { handle: candidate.name, argv, cwd: repo.root, env: inheritedEnvironment() };
  return (await room.request("launch", { channel, layout: { type: "cell", cell }, focus: false })).panes[0]!.id;
}

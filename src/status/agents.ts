// Who is at work, whether in a pane or headless.
import * as v from "valibot";
import { liveRuns, type Run } from "../launch/runs.ts";
import { addressOf } from "../room/model/address.ts";
import type { PaneInfo } from "../room/protocol.ts";

export const Agent = v.object({
  handle: v.string(),
  /** A pane's status, or `unknown` if its room does not answer. */
  status: v.string(),
  reason: v.nullable(v.string()),
  /** When it took that status. */
  since: v.nullable(v.string()),
  /** Its pane, and the root of the room in which that address holds. Null for a headless run. */
  address: v.nullable(v.string()),
  room: v.nullable(v.string()),
});
export type Agent = v.InferOutput<typeof Agent>;

export interface PlacedAgent extends Agent {
  /** The path of its tree. */
  tree: string | null;
  root: string;
  channel: string;
  prompt: string | null;
}

const URGENCY = ["blocked", "working", "done", "idle", "running", "unknown", "exited"];

/** The agents in these panes and every headless run, the most urgent first, and of those the one that has waited longest. */
export function agentsAtWork(panes: (PaneInfo & { room: string })[]): PlacedAgent[] {
  // An agent that was started by hand in a shell is known only by what it reports.
  const inPanes = panes.filter(({ agent, status }) => agent ?? isBusy(status)).map(fromPane);
  // A task's pane stands for its run.
  const shown = panes.filter(({ agent, status }) => !agent && isBusy(status));
  const runs = liveRuns().filter(
    (run) => !shown.some(({ tree, handle }) => tree?.path === run.tree && handle === run.handle),
  );
  return [...inPanes, ...runs.map(fromRun)].sort(
    (a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status) || (a.since ?? "").localeCompare(b.since ?? ""),
  );
}

export function isBusy(status: string | undefined): status is "blocked" | "working" {
  return status === "blocked" || status === "working";
}

function fromPane(pane: PaneInfo & { room: string }): PlacedAgent {
  const { handle, channel, status, reason, since, room, tree } = pane;
  const place = { tree: tree?.path ?? null, root: room, channel };
  return { handle, status, reason, since, address: addressOf(pane), room, ...place, prompt: null };
}

function fromRun({ isAgent, ...run }: Run): PlacedAgent {
  return { ...run, status: isAgent ? "working" : "running", reason: null, address: null, room: null };
}

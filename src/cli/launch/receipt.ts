// What a launch that opened panes reports, as text and as data.
import { shortPath } from "../../base/paths.ts";
import type { Outcome } from "../../launch/launch.ts";
import type { Place } from "../../launch/place.ts";
import { enclosingRoom } from "../../room/client.ts";
import { readSeeds } from "../../worktree/seed/apply.ts";
import { receipt } from "../output.ts";
import { branchLine } from "../worktree/receipts.ts";

export type OpenedLaunch = Outcome & { type: "opened"; spec: string; verb: "launched" | "resumed" };

export function openedData({ place, panes, message }: OpenedLaunch) {
  return { channel: place.channel, cwd: place.cwd, worktree: treeData(place), panes, message: message ?? null };
}

export function openedReceipt(opened: OpenedLaunch): string {
  const { place, panes } = opened;
  const { base, seeded, linked } = creationOf(place);
  const handles = (wanted: boolean) =>
    panes
      .filter((pane) => pane.opened === wanted)
      .map(({ handle }) => `@${handle}`)
      .join(" ");
  return receipt(headline(opened), [
    ["path", shortPath(place.cwd)],
    ["branch", place.treeSpec && branchLine(place.treeSpec.branch ?? null, base)],
    ["seeded", seeded > 0 && `${seeded} file(s) from .worktreeinclude`],
    ["linked", linked > 0 && `${linked} dir(s) from .worktreelink`],
    ["opened", handles(true)],
    ["running", handles(false)],
    ["prompt", promptLine(opened)],
    ["next", !enclosingRoom() && "rimz attach"],
  ]);
}

export function headline({ spec, verb, place, panes }: OpenedLaunch): string {
  return panes.every(({ opened }) => opened)
    ? `${verb} ${spec} on #${place.channel}`
    : `${spec} is already running on #${place.channel}`;
}

export function promptLine({ message }: OpenedLaunch): string | undefined {
  return message && `message ${message.id} to @${message.handle}, ${message.state}`;
}

export function treeData(place: Place) {
  const { tree, treeSpec, created } = place;
  if (!tree) return null;
  return { name: tree.name, path: tree.path, branch: treeSpec?.branch ?? null, created, ...creationOf(place) };
}

/** What this launch brought into being. A tree that was there already got nothing from it. */
function creationOf({ tree, created }: Place) {
  if (!tree || !created) return { base: null, seeded: 0, linked: 0 };
  const { base_branch: ref, base_ref: commit } = tree.marker;
  const { copies, links } = readSeeds(tree);
  return { base: { ref: ref ?? "HEAD", commit }, seeded: copies.length, linked: links.length };
}

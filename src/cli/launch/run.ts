// A launch as the user sees it: its receipt, and the room if there is a terminal to show it on.
import { shortPath } from "../../base/paths.ts";
import { printable } from "../../base/text.ts";
import { type Config, loadConfig } from "../../config/load.ts";
import { launch, type Outcome } from "../../launch/launch.ts";
import type { Place } from "../../launch/place.ts";
import { enclosingRoom } from "../../room/client.ts";
import type { Result } from "../command.ts";
import { receipt } from "../output.ts";
import { attach } from "../room/attach.ts";
import type { Voice } from "../voice.ts";
import { reclaimLines } from "../worktree/receipts.ts";
import { type LaunchWords, toRequest } from "./flags.ts";
import { showPlan } from "./plan.ts";

export type OpenedLaunch = Outcome & { type: "opened"; spec: string; verb: "launched" | "resumed" };

export async function runLaunch(words: LaunchWords, reporter: Voice): Promise<Result | void> {
  const request = toRequest(words, reporter);
  const config = await loadConfig(reporter);
  const outcome = await launch(request, config, reporter);
  reporter.settle();
  switch (outcome.type) {
    case "declined":
      return reporter.say("Launch aborted; nothing changed.");
    case "planned":
      return showPlan(outcome);
    case "finished":
      return showFinished(outcome, reporter);
    case "opened": {
      const opened: OpenedLaunch = { ...outcome, spec: request.spec, verb: request.resume ? "resumed" : "launched" };
      if (request.size) return showRoom(opened, config, reporter);
      outcome.room.close();
      return { data: openedData(opened), text: openedReceipt(opened) };
    }
  }
}

export function showRoom(opened: OpenedLaunch, config: Config, reporter: Voice): Promise<void> {
  const { room, panes } = opened;
  if (panes.some((pane) => !pane.opened)) reporter.say(printable(headline(opened)));
  return attach(room, { pane: (panes.find(({ focused }) => focused) ?? panes[0])?.id, settings: config.room });
}

export function openedData({ place, panes }: OpenedLaunch) {
  return { channel: place.channel, cwd: place.cwd, worktree: treeData(place), panes };
}

export function openedReceipt(opened: OpenedLaunch): string {
  const { place, panes } = opened;
  const handles = (wanted: boolean) =>
    panes
      .filter((pane) => pane.opened === wanted)
      .map(({ handle }) => `@${handle}`)
      .join(" ");
  return receipt(headline(opened), [
    ["path", shortPath(place.cwd)],
    ["branch", place.treeSpec?.branch],
    ["opened", handles(true)],
    ["running", handles(false)],
    ["next", !enclosingRoom() && "rimz attach"],
  ]);
}

function headline({ spec, verb, place, panes }: OpenedLaunch): string {
  return panes.every(({ opened }) => opened)
    ? `${verb} ${spec} on #${place.channel}`
    : `${spec} is already running on #${place.channel}`;
}

function showFinished(
  { place, reclaimed, exitCode, output, handle }: Outcome & { type: "finished" },
  reporter: Voice,
): Result {
  for (const line of reclaimed ? reclaimLines(reclaimed) : []) reporter.say(line);
  const tree = treeData(place);
  const worktree = tree && {
    ...tree,
    outcome: reclaimed?.outcome ?? "kept",
    keepReasons: reclaimed?.outcome === "kept" ? reclaimed.row.keepReasons : [],
  };
  return { data: { handle, channel: place.channel, exitCode, output, worktree }, exitCode };
}

function treeData({ tree, treeSpec, created }: Place) {
  return tree ? { name: tree.name, path: tree.path, branch: treeSpec?.branch ?? null, created } : null;
}

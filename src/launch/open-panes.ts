// Opens a launch's panes in the room, and delivers its prompt.
import { join } from "node:path";
import { withLock } from "../base/lock.ts";
import type { Config } from "../config/load.ts";
import { cellsOf, mapCells } from "../layout/layout.ts";
import { ensure, type RoomClient } from "../room/client.ts";
import { addressOf } from "../room/model/address.ts";
import { roomPaths } from "../room/paths.ts";
import type { Message, PaneInfo, PaneSpec } from "../room/protocol.ts";
import { deleteTab } from "../room/saved-tabs.ts";
import { isLive, requireReachable, restartHint, startsAgain } from "./already-running.ts";
import { checkpointLaunch } from "./checkpoint.ts";
import { forgetReplacedTabs } from "./history/earlier-tabs.ts";
import { expireHistory } from "./history/expire.ts";
import { type CheckedLaunch, roomSettings } from "./launch-context.ts";
import { matchPrevious, recordLaunch, type Match } from "./match-previous.ts";
import { wholeLayout } from "./pane-commands.ts";
import { paneSpecOf } from "./pane-spec.ts";
import { type Arrangement, restoreLaunch, restoreShells } from "./resume/arrange.ts";
import type { Workspace } from "./workspace.ts";

/** `opened` is false for a member that was there already. */
export type LaunchedPane = PaneInfo & { opened: boolean };

export interface Opened {
  room: RoomClient;
  settings: Config["room"];
  /** In reading order. None if a resume found nothing left to open. */
  panes: LaunchedPane[];
  /** The prompt, if it went as a message to an agent that was there already. */
  message: Message | undefined;
}

export async function openPanes(launch: CheckedLaunch, workspace: Workspace): Promise<Opened> {
  const settings = await roomSettings(launch.context.room, { repo: launch.context.repo, config: launch.config });
  const room = await ensure(launch.context.room);
  try {
    // Handles are chosen before the panes open, since each briefing names them, so launches take turns.
    const lock = join(roomPaths(launch.context.room).folder, "launch.lock");
    const opened = await withLock(lock, { what: "the room" }, () => openIn(room, launch, workspace, settings));
    await expireHistory(launch.context.room, launch.reporter);
    return { room, settings, ...opened };
  } catch (error) {
    room.close();
    throw error;
  }
}

async function openIn(
  room: RoomClient,
  launch: CheckedLaunch,
  workspace: Workspace,
  settings: Config["room"],
): Promise<Pick<Opened, "panes" | "message">> {
  const { request, context, resolved, reporter } = launch;
  const open = (await room.request("pane.list", {})).panes.filter(isLive);
  const { match, layout: commands, restored } = arrange(launch, workspace, open);
  if (!commands) return { panes: [], message: undefined };
  if (match) requireReachable(launch, match, open);
  const layout = mapCells(commands, ({ command, ...rest }): PaneSpec => ({
    ...paneSpecOf(launch, workspace, command),
    ...rest,
  }));
  const lead = cellsOf(commands).find(({ command }) => command.member === resolved.lead)?.command;
  // One that is running gets the prompt as a message, and so its checkpoint from the room.
  if (
    lead &&
    request.prompt &&
    !open.some((pane) => pane.channel === workspace.channel && pane.handle === lead.handle && pane.status !== "exited")
  )
    await checkpointLaunch(launch, workspace, { edge: "start", agent: lead.handle, prompt: request.prompt });
  const { panes } = await room.request("launch", {
    channel: workspace.channel,
    key: match?.record.key,
    layout,
    tree: workspace.tree &&
      workspace.treeSpec && { ...workspace.treeSpec, createdAt: workspace.tree.marker.created_at },
    focus: !request.size && !request.detach,
    size: request.size,
    settings,
  });
  if (match) {
    recordLaunch(launch, match);
    forgetReplacedTabs(context.room, match.record, panes, reporter);
  }
  if (restored) deleteTab(room.paths.folder, restored);

  let message: Message | undefined;
  const specs = cellsOf(layout);
  for (const [index, { command }] of cellsOf(commands).entries()) {
    const { member, typed } = command;
    const pane = panes[index];
    if (!pane) continue;
    const address = pane.id;
    if (!pane.opened && startsAgain(launch, pane)) {
      const withPrompt = command.wasNeverSpokenTo && !request.prompt;
      await room.request("agent.restart", { address, argv: specs[index]?.argv, withPrompt });
      pane.opened = true;
    }
    if (pane.opened) for (const text of typed) await room.request("message.send", { address, text });
    else if (request.prompt && member === resolved.lead)
      [message] = (await room.request("message.send", { address, text: request.prompt })).messages;
    else if (pane.status === "exited") reporter.warn(`${addressOf(pane)} has quit to a shell; ${restartHint(pane)}`);
  }
  return { panes, message };
}

function arrange(launch: CheckedLaunch, workspace: Workspace, open: PaneInfo[]): Arrangement & { match?: Match } {
  const { restore, shellsOf } = launch.request;
  if (shellsOf) return restoreShells(launch, shellsOf);
  const match = matchPrevious(launch, workspace, open);
  return {
    match,
    ...(restore ? restoreLaunch(launch, match, open) : { layout: wholeLayout(launch.resolved, match.commands) }),
  };
}

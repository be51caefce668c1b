import { join } from "node:path";
import { withLock } from "../base/lock.ts";
import { cellsOf, mapCells } from "../layout/layout.ts";
import { ensure, type RoomClient } from "../room/client.ts";
import { addressOf } from "../room/model/address.ts";
import { roomPaths } from "../room/paths.ts";
import type { Message, PaneInfo, PaneSpec } from "../room/protocol.ts";
import { deleteTab } from "../room/saved-tabs.ts";
import { forgetReplacedTabs } from "./earlier-tabs.ts";
import { expireHistory } from "./expire.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import { identityOf } from "./record.ts";
import { type Arrangement, restoreLaunch, restoreShells, wholeLayout } from "./restore.ts";
import { drawUpRoster, remember, type Roster } from "./roster.ts";
import { requireReachable, restartHint, startsAgain } from "./running.ts";
import { prepareSeat } from "./start.ts";

/** `opened` is false for a member that was there already. */
export type LaunchedPane = PaneInfo & { opened: boolean };

export interface Opened {
  room: RoomClient;
  /** In reading order. None if a resume found nothing left to open. */
  panes: LaunchedPane[];
  /** The prompt, if it went as a message to an agent that was there already. */
  message: Message | undefined;
}

export async function openPanes(job: Job, place: Place): Promise<Opened> {
  const room = await ensure(job.site.room);
  try {
    // Handles are settled before the panes open, since each briefing names them, so launches take turns.
    const lock = join(roomPaths(job.site.room).folder, "launch.lock");
    const opened = await withLock(lock, { what: "the room" }, () => openIn(room, job, place));
    await expireHistory(job);
    return { room, ...opened };
  } catch (error) {
    room.close();
    throw error;
  }
}

async function openIn(room: RoomClient, job: Job, place: Place): Promise<Omit<Opened, "room">> {
  const { request, site, cast, config, reporter } = job;
  const open = (await room.request("pane.list", {})).panes;
  const { roster, layout: seats, restored } = arrange(job, place, open);
  if (!seats) return { panes: [], message: undefined };
  if (roster) requireReachable(job, roster, open);
  const layout = mapCells(seats, ({ seat, ...rest }): PaneSpec => ({ ...prepareSeat(job, place, seat), ...rest }));
  const { panes } = await room.request("launch", {
    channel: place.channel,
    key: roster?.record.key,
    layout,
    tree: place.tree &&
      place.treeSpec && { ...place.treeSpec, id: identityOf(place.tree), createdAt: place.tree.marker.created_at },
    focus: !request.size && !request.detach,
    size: request.size,
    settings: config.room,
  });
  if (roster) {
    remember(job, roster);
    forgetReplacedTabs(site.room, roster.record, panes, reporter);
  }
  if (restored) deleteTab(room.paths.folder, restored);

  let message: Message | undefined;
  const specs = cellsOf(layout);
  for (const [index, { seat }] of cellsOf(seats).entries()) {
    const { member, typed } = seat;
    const pane = panes[index];
    if (!pane) continue;
    const address = pane.id;
    if (!pane.opened && startsAgain(job, pane)) {
      await room.request("agent.restart", { address, argv: specs[index]?.argv });
      pane.opened = true;
    }
    if (pane.opened) for (const text of typed) await room.request("message.send", { address, text });
    else if (request.prompt && member === cast.lead)
      [message] = (await room.request("message.send", { address, text: request.prompt })).messages;
    else if (pane.status === "exited") reporter.warn(`${addressOf(pane)} has quit to a shell; ${restartHint(pane)}`);
  }
  return { panes, message };
}

function arrange(job: Job, place: Place, open: PaneInfo[]): Arrangement & { roster?: Roster } {
  const { restore, shellsOf } = job.request;
  if (shellsOf) return restoreShells(job, shellsOf);
  const roster = drawUpRoster(job, place, open);
  return { roster, ...(restore ? restoreLaunch(job, roster, open) : { layout: wholeLayout(job, roster) }) };
}

import { join } from "node:path";
import { withLock } from "../base/lock.ts";
import { processTable } from "../base/process-table/index.ts";
import { shellLine } from "../base/text.ts";
import { cellsOf, mapCells } from "../layout/layout.ts";
import { ensure, type RoomClient } from "../room/client.ts";
import { roomPlace } from "../room/place.ts";
import type { PaneInfo, PaneSpec } from "../room/protocol.ts";
import { deleteTab } from "../room/saved-tabs.ts";
import { forgetReplacedTabs } from "./earlier-tabs.ts";
import { expireHistory } from "./expire.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import { identityOf } from "./record.ts";
import { type Arrangement, restoreLaunch, restoreShells, wholeLayout } from "./restore.ts";
import { drawUpRoster, remember, type Roster } from "./roster.ts";
import { expectsConfinement } from "./site.ts";
import { launchSite, prepareSeat } from "./start.ts";

/** `opened` is false for a member that was there already. */
export type LaunchedPane = PaneInfo & { opened: boolean };

export interface Opened {
  room: RoomClient;
  /** In reading order. None if a resume found nothing left to open. */
  panes: LaunchedPane[];
}

export async function openPanes(job: Job, place: Place): Promise<Opened> {
  const room = await ensure(job.site.room);
  try {
    // Handles are settled before the panes open, since each briefing names them, so launches take turns.
    const lock = join(roomPlace(job.site.room).folder, "launch.lock");
    const panes = await withLock(lock, { what: "the room" }, () => openIn(room, job, place));
    if (job.isolation.mode !== "host") {
      const { giveHeadStart } = await import("../sandbox/first-entry.ts");
      await giveHeadStart(launchSite(job, place));
    }
    await expireHistory(job);
    return { room, panes };
  } catch (error) {
    room.close();
    throw error;
  }
}

async function openIn(room: RoomClient, job: Job, place: Place): Promise<LaunchedPane[]> {
  const { request, site, cast, config, reporter } = job;
  const open = (await room.request("pane.list", {})).panes;
  const { roster, layout: seats, restored } = arrange(job, place, open);
  if (!seats) return [];
  const layout = mapCells(seats, ({ seat, ...rest }): PaneSpec => ({ ...prepareSeat(job, place, seat), ...rest }));
  const { panes } = await room.request("launch", {
    channel: place.channel,
    key: roster?.record.key,
    layout,
    tree: place.tree && place.treeSpec && { ...place.treeSpec, id: identityOf(place.tree) },
    focus: !request.size,
    size: request.size,
    settings: config.room,
    standby: job.isolation.mode !== "host" || expectsConfinement(site.repo, config),
  });
  if (roster) {
    remember(job, roster);
    forgetReplacedTabs(site.room, roster.record, panes, reporter);
  }
  if (restored) deleteTab(room.place.folder, restored);

  const specs = cellsOf(layout);
  for (const [index, { seat }] of cellsOf(seats).entries()) {
    const { member, typed } = seat;
    const pane = panes[index];
    if (!pane) continue;
    const address = `@${pane.handle}#${pane.channel}`;
    if (!pane.opened && pane.status === "exited") {
      if (request.resume && isAtRest(pane)) {
        await room.request("agent.restart", { address: pane.id, argv: specs[index]?.argv });
        pane.opened = true;
      } else
        reporter.warn(
          `${address} has quit to a shell; \`${shellLine(["rimz", "agents", "restart", address])}\` ends that shell and starts it again`,
        );
    }
    if (pane.opened) for (const text of typed) await room.request("message.send", { address: pane.id, text });
    else if (request.prompt && member === cast.lead)
      reporter.warn(
        `${address} was there already, so it did not get the prompt; send it with \`${shellLine(["rimz", "message", address])} TEXT\``,
      );
  }
  return panes;
}

function arrange(job: Job, place: Place, open: PaneInfo[]): Arrangement & { roster?: Roster } {
  const { restore, shellsOf } = job.request;
  if (shellsOf) return restoreShells(job, shellsOf);
  const roster = drawUpRoster(job, place, open);
  return { roster, ...(restore ? restoreLaunch(job, roster, open) : { layout: wholeLayout(job, roster) }) };
}

/** Whether the shell that an agent left behind runs nothing, so that ending it costs the user nothing. */
function isAtRest({ pid }: PaneInfo): boolean {
  return !processTable.all().some(({ parent }) => parent === pid);
}

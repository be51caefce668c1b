import { join } from "node:path";
import { withLock } from "../base/lock.ts";
import { processTable } from "../base/process-table.ts";
import { shellLine } from "../base/text.ts";
import { mapCells } from "../layout/layout.ts";
import { ensure, type RoomClient } from "../room/client.ts";
import { roomPlace } from "../room/place.ts";
import type { PaneInfo, PaneSpec } from "../room/protocol.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import { drawUpRoster, remember } from "./roster.ts";
import { expectsConfinement } from "./site.ts";
import { launchSite, prepareSeat } from "./start.ts";

/** `opened` is false for a member that was there already. */
export type LaunchedPane = PaneInfo & { opened: boolean };

export interface Opened {
  room: RoomClient;
  /** In reading order. */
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
    return { room, panes };
  } catch (error) {
    room.close();
    throw error;
  }
}

async function openIn(room: RoomClient, job: Job, place: Place): Promise<LaunchedPane[]> {
  const { request, cast, config, reporter } = job;
  const roster = drawUpRoster(job, place, (await room.request("pane.list", {})).panes);
  const specs = roster.seats.map((seat) => prepareSeat(job, place, seat));
  const queue = [...specs];
  const { panes } = await room.request("launch", {
    channel: place.channel,
    key: roster.record.key,
    layout: mapCells(cast.layout, () => queue.shift() as PaneSpec),
    tree: place.treeSpec,
    focus: !request.size,
    size: request.size,
    settings: config.room,
    standby: job.isolation.mode !== "host" || expectsConfinement(job.site.repo, config),
  });
  remember(job, roster);

  for (const [index, { member, typed }] of roster.seats.entries()) {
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

/** Whether the shell that an agent left behind runs nothing, so that ending it costs the user nothing. */
function isAtRest({ pid }: PaneInfo): boolean {
  return !processTable.all().some(({ parent }) => parent === pid);
}

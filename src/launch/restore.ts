// Lays a launch out as its tab last stood, with the shells that the user added and without the panes that have ended.
import { shellLine } from "../base/text.ts";
import { cellsOf, type Layout, mapCells } from "../layout/layout.ts";
import { besideOthers, keepCells } from "../layout/rearrange.ts";
import { roomPaths } from "../room/paths.ts";
import type { PaneInfo, PaneSpec } from "../room/protocol.ts";
import { readTabs, type SavedPane, type SavedTab } from "../room/saved-tabs.ts";
import { isOwnShell, lastMembers, latestTabOf } from "./earlier-tabs.ts";
import type { Job } from "./job.ts";
import { membersOf } from "./record.ts";
import type { Roster } from "./roster.ts";
import { type Seat, shellSeat } from "./seats.ts";

export type PlacedSeat = { seat: Seat } & Pick<PaneSpec, "member" | "focusRank">;

export interface Arrangement {
  /** Undefined if nothing is left to open. */
  layout: Layout<PlacedSeat> | undefined;
  /** The tab of an earlier server that this brings back. */
  restored?: SavedTab | undefined;
}

export function wholeLayout({ cast }: Job, { seats }: Roster): Layout<PlacedSeat> {
  const queue = seats.map((seat) => ({ seat, member: seat.name }));
  return mapCells(cast.layout, () => queue.shift() as PlacedSeat);
}

/** `open` are the room's panes at this moment. */
export function restoreLaunch(job: Job, roster: Roster, open: PaneInfo[]): Arrangement {
  const { record, seats } = roster;
  const tab = latestTabOf(record, readTabs(roomPaths(job.site.room).folder, job.reporter, record));
  const running = open.filter(({ channel, key }) => channel === record.channel && key === record.key);
  const returning = new Set([...standingSeats(job, roster, tab, running), ...teamSeats(job, roster, tab)]);
  const launched = keepCells(wholeLayout(job, roster), (cell) => (returning.has(cell.seat) ? cell : undefined));
  if (running.length > 0 || !tab?.layout) return { layout: launched };

  const saved = keepCells(tab.layout, (pane): PlacedSeat | undefined => {
    if (pane.member === null) return placeShell(pane);
    const seat = seats.find(({ name }) => name === pane.member);
    return seat && returning.has(seat) ? { seat, member: seat.name, focusRank: pane.focusRank } : undefined;
  });
  const cells = saved ? cellsOf(saved) : [];
  const shells = cells.filter(({ member }) => member === null);
  const hasEveryone = cells.length - shells.length === returning.size;
  return { layout: hasEveryone ? saved : launched && besideOthers(launched, shells), restored: tab };
}

/** The record is read again because another resume may have taken it meanwhile. */
export function restoreShells({ site, reporter }: Job, wanted: SavedTab): Arrangement {
  const tab = readTabs(roomPaths(site.room).folder, reporter, wanted).find(({ id }) => id === wanted.id);
  if (!tab?.layout) return { layout: undefined };
  const layout = keepCells(tab.layout, (pane) => (isOwnShell(tab, pane) ? placeShell(pane) : undefined));
  return { layout, restored: tab };
}

function standingSeats({ reporter }: Job, { record, seats }: Roster, tab: SavedTab | undefined, running: PaneInfo[]) {
  const names = lastMembers(record, tab);
  const standing = seats.filter(({ name }) => names.includes(name));
  if (running.length > 0) return standing.filter((seat) => running.some(({ handle }) => handle === seat.handle));
  if (tab && !tab.isOutdated) return standing;

  const doubtful = standing.filter(
    ({ member: { program }, argv }) => program.type === "command" || (program.type === "other" && argv.length > 1),
  );
  const again = shellLine([
    "rimz",
    "agents",
    record.spec,
    ...(record.tree ? ["-w", record.tree.name] : []),
    "--resume",
  ]);
  for (const { handle } of doubtful)
    reporter.warn(`@${handle}#${record.channel} may have finished, so it was not run again; \`${again}\` runs it`);
  return standing.filter((seat) => !doubtful.includes(seat));
}

/** A team that is asked for by name gets all its agents back, and those of its other panes that were stopped. */
function teamSeats({ request }: Job, { record, seats }: Roster, tab: SavedTab | undefined): Seat[] {
  const team = request.restore?.team;
  const names = (team === undefined ? [] : membersOf(record, team))
    .filter(({ name, kind }) => kind !== null || tab?.ended.some(({ member, batch }) => member === name && batch))
    .map(({ name }) => name);
  return seats.filter(({ name }) => names.includes(name));
}

function placeShell({ handle, focusRank }: SavedPane): PlacedSeat {
  return { seat: shellSeat(handle), member: null, focusRank };
}

import { basename } from "node:path";
import type { Rect } from "../../../layout/tile.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Pane } from "../../model/pane.ts";
import { placeName } from "../../trees/elsewhere.ts";
import type { Place } from "../../trees/git-worker.ts";
import type { Hotspot, View } from "../view.ts";
import { drawEnds, type Span } from "../widgets/spans.ts";
import { lookOf, stageStyle, STATUS_LOOKS, THEME } from "../widgets/theme.ts";

interface Row {
  left: Span[];
  right?: Span[];
  /** Where a click goes. */
  target?: Pane | Place | undefined;
  isCurrent?: boolean;
  /** What a blocked agent's row is called at the foot of the sidebar, where it stays when it is scrolled out of sight. */
  pinAs?: string | false;
}

const CHECK_STYLES = {
  passed: STATUS_LOOKS.done.style,
  running: STATUS_LOOKS.working.style,
  failed: stageStyle("failed"),
  conflict: stageStyle("conflict"),
};

const HEADING_ROWS = 2;
/** As many whole words as fit beside the indent. */
const REASON_LINE = /\S.{0,21}(?=\s|$)/g;

const { mark: BLOCKED_MARK, style: BLOCKED_STYLE } = STATUS_LOOKS.blocked;

export function drawSidebar(frame: Frame, view: View, { width, height }: Rect): Hotspot[] {
  const { room } = view;
  const own = [...byChannel(room.panes)].flatMap(([channel, panes]) => block(view, channel, panes));
  const rows = [...own, ...taskRows(view), ...rowsElsewhere(view)];
  const blocked = rows.filter(({ pinAs }) => pinAs).length;
  const count: Span[] = blocked > 0 ? [[`${BLOCKED_MARK} ${blocked}`, BLOCKED_STYLE]] : [];
  drawEnds(frame, 1, 0, [[basename(room.paths.root), THEME.strong]], count, width - 2);

  const shown = rowsInSight(rows, view.sidebar, Math.max(0, height - HEADING_ROWS));
  return shown.flatMap(({ left, right = [], target, isCurrent }, index) => {
    const y = HEADING_ROWS + index;
    if (isCurrent) frame.text(0, y, "▌", THEME.accent);
    drawEnds(frame, 1, y, left, right, width - 2);
    return target ? [{ rect: { x: 0, y, width, height: 1 }, target }] : [];
  });
}

/** Gives up lines of the list until the blocked agents that it leaves out fit below it. */
function rowsInSight(rows: Row[], sidebar: View["sidebar"], space: number): Row[] {
  const current = rows.findIndex(({ isCurrent }) => isCurrent);
  for (let listed = space; ; listed--) {
    const wished = sidebar.isScrolled ? sidebar.top : current - Math.floor(listed / 2);
    const top = Math.max(0, Math.min(wished, rows.length - listed));
    const pins = [...rows.slice(0, top), ...rows.slice(top + listed)].flatMap(({ pinAs, target }): Row[] =>
      pinAs ? [{ left: [[`${BLOCKED_MARK} ${pinAs}`, BLOCKED_STYLE]], target }] : [],
    );
    if (listed > 0 && pins.length > space - listed) continue;
    sidebar.top = top;
    if (pins.length <= space) return [...rows.slice(top, top + listed), ...pins];
    const more: Row = { ...pins[space - 1], left: [[`and ${pins.length - space + 1} more`, BLOCKED_STYLE]] };
    return space > 0 ? [...pins.slice(0, space - 1), more] : [];
  }
}

export function byChannel(panes: Pane[]): Map<string, Pane[]> {
  const channels = new Map<string, Pane[]>();
  for (const pane of panes) channels.set(pane.channel, [...(channels.get(pane.channel) ?? []), pane]);
  return channels;
}

function block(view: View, channel: string, panes: Pane[]): Row[] {
  const { focused } = view;
  const having = (wanted: string) => panes.find(({ status }) => status === wanted);
  const target = having("blocked") ?? panes[0];
  const facts = view.facts.of(channel);
  const stage = target?.tree && ((having("blocked") ?? having("working"))?.status ?? facts?.stage);
  const heading: Row = {
    left: [
      [`#${channel}`, channel === focused?.channel ? THEME.focus : THEME.strong],
      [facts?.dirty ? "*" : "", THEME.notice],
    ],
    right: stage ? [[stage, stageStyle(stage)]] : [],
    target,
  };
  const branch = facts ? (facts.branch ?? (facts.trying ? `trying ${facts.trying}` : null)) : target?.tree?.branch;
  const branchRows: Row[] =
    branch === undefined || branch === channel ? [] : [{ left: [[` ${branch ?? "detached"}`, THEME.branch]], target }];
  const checkRows = [facts?.check ?? []].flat().map(({ state, stale }): Row => {
    const style = stale ? THEME.faint : CHECK_STYLES[state];
    return { left: [[` check${stale ? " (stale)" : ""}`, THEME.faint]], right: [[state, style]], target };
  });
  const paneRows = panes.flatMap((pane): Row[] => {
    const { mark, style } = lookOf(pane);
    const row: Row = {
      left: [
        [` ${mark} `, style],
        [pane.handle, pane === focused ? THEME.focus : THEME.plain],
      ],
      right: pane.status === "running" ? [] : [[pane.status, style]],
      target: pane,
      isCurrent: pane === focused,
      pinAs: pane.status === "blocked" && `#${channel} ${pane.handle}`,
    };
    const why = pane.hold?.reason.match(REASON_LINE) ?? [];
    return [row, ...why.map((line): Row => ({ left: [[`   ${line.trim()}`, THEME.notice]], target: pane }))];
  });
  return [heading, ...aboutRows(facts?.prompt, target), ...branchRows, ...checkRows, ...paneRows, { left: [] }];
}

function taskRows({ backlog }: View): Row[] {
  const rows = backlog.rows.map(({ label, state }): Row => {
    const isQuiet = state === "queued" || state === "loop";
    return { left: [[label]], right: [[state, isQuiet ? THEME.faint : stageStyle("failed")]] };
  });
  return rows.length > 0 ? [{ left: [[`── tasks ${"─".repeat(16)}`, THEME.faint]] }, ...rows, { left: [] }] : [];
}

function rowsElsewhere({ room, elsewhere: { places, silent } }: View): Row[] {
  const placeRows = places.flatMap((place): Row[] => {
    const { stage, about } = place;
    const isOwn = place.host === null && place.repo === room.paths.root && place.path !== null;
    const name = isOwn ? place.name : placeName(place);
    const row: Row = { left: [[name]], right: [[stage, stageStyle(stage)]], target: place };
    return [{ ...row, pinAs: stage === "blocked" && name }, ...aboutRows(about, place)];
  });
  const silentRows = silent.map((name): Row => ({ left: [[name]], right: [["no answer", THEME.notice]] }));
  const rows = [...silentRows, ...placeRows];
  return rows.length > 0 ? [{ left: [[`── elsewhere ${"─".repeat(12)}`, THEME.faint]] }, ...rows] : [];
}

function aboutRows(text: string | null | undefined, target: Row["target"]): Row[] {
  return text ? [{ left: [[` ${text}`, THEME.faint]], target }] : [];
}

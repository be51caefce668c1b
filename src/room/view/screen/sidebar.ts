import { basename } from "node:path";
import type { Rect } from "../../../layout/tile.ts";
import type { Frame } from "../../../terminal/frame.ts";
import type { Pane } from "../../model/pane.ts";
import type { Hotspot, View } from "../view.ts";
import { drawEnds, type Span } from "../widgets/spans.ts";
import { LANDING_STYLES, lookOf, STATUS_LOOKS, THEME } from "../widgets/theme.ts";

interface Row {
  left: Span[];
  right?: Span[];
  /** Where a click goes. */
  pane?: Pane;
  isCurrent?: boolean;
}

const CHECK_STYLES = {
  passed: STATUS_LOOKS.done.style,
  running: STATUS_LOOKS.working.style,
  failed: LANDING_STYLES.unknown,
  conflict: LANDING_STYLES.unknown,
};

const HEADING_ROWS = 2;
/** As many whole words as fit beside the indent. */
const REASON_LINE = /\S.{0,21}(?=\s|$)/g;

export function drawSidebar(frame: Frame, view: View, { width, height }: Rect): Hotspot[] {
  const { room, sidebar } = view;
  const blocked = room.panes.filter(({ status }) => status === "blocked").length;
  const { mark, style } = STATUS_LOOKS.blocked;
  drawEnds(
    frame,
    1,
    0,
    [[basename(room.paths.root), THEME.strong]],
    blocked > 0 ? [[`${mark} ${blocked}`, style]] : [],
    width - 2,
  );

  const rows = [...byChannel(room.panes)].flatMap(([channel, panes]) => block(view, channel, panes));
  const space = Math.max(0, height - HEADING_ROWS);
  const wished = sidebar.isScrolled
    ? sidebar.top
    : rows.findIndex(({ isCurrent }) => isCurrent) - Math.floor(space / 2);
  const top = Math.max(0, Math.min(wished, rows.length - space));
  sidebar.top = top;

  return rows.slice(top, top + space).flatMap(({ left, right = [], pane, isCurrent }, index) => {
    const y = HEADING_ROWS + index;
    if (isCurrent) frame.text(0, y, "▌", THEME.accent);
    drawEnds(frame, 1, y, left, right, width - 2);
    return pane ? [{ rect: { x: 0, y, width, height: 1 }, pane }] : [];
  });
}

export function byChannel(panes: Pane[]): Map<string, Pane[]> {
  const channels = new Map<string, Pane[]>();
  for (const pane of panes) channels.set(pane.channel, [...(channels.get(pane.channel) ?? []), pane]);
  return channels;
}

function block(view: View, channel: string, panes: Pane[]): Row[] {
  const [first] = panes;
  const { focused } = view;
  const facts = view.facts.of(channel);
  const branch = facts ? facts.branch : first?.tree?.branch;
  const branchRow: Row = {
    left: [
      [` ${branch ?? (facts?.trying ? `trying ${facts.trying}` : "detached")}`, THEME.branch],
      [facts?.dirty ? "*" : "", THEME.notice],
    ],
    right: facts?.state ? [[facts.state, LANDING_STYLES[facts.state]]] : [],
    pane: first,
  };
  const checkRows = [facts?.check ?? []].flat().map(({ state, stale }): Row => {
    const style = stale ? THEME.faint : CHECK_STYLES[state];
    return { left: [[` check${stale ? " (stale)" : ""}`, THEME.faint]], right: [[state, style]], pane: first };
  });
  const paneRows = panes.flatMap((pane): Row[] => {
    const { mark, style } = lookOf(pane);
    const row: Row = {
      left: [
        [` ${mark} `, style],
        [pane.handle, pane === focused ? THEME.focus : THEME.plain],
      ],
      right: pane.status === "running" ? [] : [[pane.status, style]],
      pane,
      isCurrent: pane === focused,
    };
    const why = pane.hold?.reason.match(REASON_LINE) ?? [];
    return [row, ...why.map((line): Row => ({ left: [[`   ${line.trim()}`, THEME.notice]], pane }))];
  });
  const heading: Row = {
    left: [[`#${channel}`, channel === focused?.channel ? THEME.focus : THEME.strong]],
    pane: first,
  };
  return [heading, ...(facts || first?.tree ? [branchRow] : []), ...checkRows, ...paneRows, { left: [] }];
}

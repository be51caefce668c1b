// Opening panes: a launched layout, a split and a new tab.
import { RimzError } from "../../base/errors.ts";
import { freeHandle } from "../../layout/handles.ts";
import { cellsOf, type Direction, type Layout, mapCells } from "../../layout/layout.ts";
import { besideOthers, splitAt } from "../../layout/rearrange.ts";
import { MAX_PANES } from "../limits.ts";
import type { CheckedParams, PaneSpec, Results } from "../protocol.ts";
import { Pane, type PaneOrigin } from "./pane.ts";
import type { Room } from "./room.ts";
import { Tab } from "./tab.ts";
import type { Viewer } from "./viewer.ts";

type Launch = CheckedParams<"launch">;

/** Nothing here waits, so two launches of one layout can never both find a member missing. Only `asker` is moved. */
export function launch(room: Room, request: Launch, asker: Viewer | undefined): Results["launch"] {
  const { channel, key, tree } = request;
  if (request.settings) room.settings = request.settings;
  const existing = room.tabs.find((tab) => key !== undefined && tab.key === key && tab.channel === channel);
  const running = existing?.panes ?? [];

  const members = nameMembers(request.layout);
  const runningAs = (member?: string) =>
    running.find((pane) => member !== undefined && pane.member === member && !pane.isDead);
  requireSpace(room, cellsOf(members).filter(({ member }) => !runningAs(member)).length);
  const opened: Pane[] = [];
  const layout = mapCells(
    members,
    ({ spec, member }) => runningAs(member) ?? addPane(room, opened, { spec, channel, tree, member }),
  );
  const panes = cellsOf(layout);
  const splitOff = running.filter((pane) => !panes.includes(pane));

  const tab = existing ?? new Tab(channel, key, layout, request.size ?? room.size);
  if (!existing) room.tabs.push(tab);
  else if (opened.length > 0) tab.rearrange(besideOthers(layout, splitOff), tab.focused);
  closeReplaced(room, opened);
  room.start(tab, opened);
  if (request.focus) room.show(tab.focused, asker);
  return { panes: panes.map((pane) => ({ ...room.describe(pane), opened: opened.includes(pane) })) };
}

/** Opens a shell where `pane` works, beside it or in a tab of its own. */
export function openShell(room: Room, pane: Pane, where: Direction | "tab"): Pane {
  requireSpace(room, 1);
  if (pane.isDead) pane.requireOwnFolder();
  const { channel, tree } = pane;
  const spec = pane.shellSpec(room.viewerFor({ pane: pane.id }));
  const shell = addPane(room, [], { spec, channel, tree, member: undefined });
  const tab = room.tabOf(pane);
  if (where === "tab") room.tabs.push(new Tab(channel, undefined, { type: "cell", cell: shell }, tab.size));
  else tab.rearrange(splitAt(tab.layout, pane, shell, where), shell);
  closeReplaced(room, [shell]);
  room.start(room.tabOf(shell), [shell]);
  return shell;
}

/** A member is known by its name, and by how many before it had the same. */
function nameMembers(layout: Layout<PaneSpec>) {
  const counts = new Map<string, number>();
  return mapCells(layout, (spec) => {
    if (spec.member === null) return { spec, member: undefined };
    const name = spec.member ?? spec.handle;
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return { spec, member: count > 1 ? `${name} ${count}` : name };
  });
}

function addPane(room: Room, opened: Pane[], origin: PaneOrigin): Pane {
  const neighbours = [...room.panes, ...opened].filter(({ channel, isDead }) => channel === origin.channel && !isDead);
  const taken = neighbours.map(({ handle }) => handle);
  const handle = freeHandle(origin.spec.handle, taken);
  const { paths, tag, settings, colors } = room;
  const pane = new Pane(handle, origin, { root: paths.root, tag, scrollback: settings.scrollback, colors });
  opened.push(pane);
  return pane;
}

/** A dead pane gives way to a new one that wants its address. */
function closeReplaced(room: Room, opened: Pane[]): void {
  for (const pane of room.panes)
    if (pane.isDead && opened.some(({ address }) => address === pane.address))
      void room.close(pane, { cause: "exited", reach: "session" });
}

function requireSpace(room: Room, count: number): void {
  if (room.stopping) throw new RimzError("ERROR", "the room is stopping", "launch again in a moment");
  if (room.panes.length + count <= MAX_PANES) return;
  throw new RimzError("USAGE", `a room holds at most ${MAX_PANES} panes`, "close some with `rimz pane close`");
}

// Lays a launch out as its tab last stood, with the shells that the user added and without the panes that have ended.
import { shellLine } from "../../base/text.ts";
import { cellsOf, type Layout } from "../../layout/layout.ts";
import { besideOthers, keepCells } from "../../layout/rearrange.ts";
import { roomPaths } from "../../room/paths.ts";
import type { PaneInfo } from "../../room/protocol.ts";
import { readTabs, type SavedPane, type SavedTab } from "../../room/saved-tabs.ts";
import { isOwnShell, lastMembers, latestTabOf } from "../history/earlier-tabs.ts";
import { membersOf } from "../history/record.ts";
import type { CheckedLaunch } from "../launch-context.ts";
import type { Match } from "../match-previous.ts";
import { type PaneCell, type PaneCommand, shellCommand, wholeLayout } from "../pane-commands.ts";

export interface Arrangement {
  /** Undefined if nothing is left to open. */
  layout: Layout<PaneCell> | undefined;
  /** The tab of an earlier server that this brings back. */
  restored?: SavedTab | undefined;
}

/** `open` are the room's panes at this moment. */
export function restoreLaunch(launch: CheckedLaunch, match: Match, open: PaneInfo[]): Arrangement {
  const { record, commands } = match;
  const tab = latestTabOf(record, readTabs(roomPaths(launch.context.room).folder, launch.reporter, record));
  const running = open.filter(({ channel, key }) => channel === record.channel && key === record.key);
  const returning = new Set([...standingCommands(launch, match, tab, running), ...teamCommands(launch, match, tab)]);
  const launched = keepCells(wholeLayout(launch.resolved, commands), (cell) =>
    returning.has(cell.command) ? cell : undefined,
  );
  if (running.length > 0 || !tab?.layout) return { layout: launched };

  const saved = keepCells(tab.layout, (pane): PaneCell | undefined => {
    if (pane.member === null) return shellCell(pane);
    const command = commands.find(({ name }) => name === pane.member);
    return command && returning.has(command) ? { command, member: command.name, focusRank: pane.focusRank } : undefined;
  });
  const cells = saved ? cellsOf(saved) : [];
  const shells = cells.filter(({ member }) => member === null);
  const hasEveryone = cells.length - shells.length === returning.size;
  return { layout: hasEveryone ? saved : launched && besideOthers(launched, shells), restored: tab };
}

/** The record is read again because another resume may have taken it meanwhile. */
export function restoreShells({ context, reporter }: CheckedLaunch, wanted: SavedTab): Arrangement {
  const tab = readTabs(roomPaths(context.room).folder, reporter, wanted).find(({ id }) => id === wanted.id);
  if (!tab?.layout) return { layout: undefined };
  const layout = keepCells(tab.layout, (pane) => (isOwnShell(tab, pane) ? shellCell(pane) : undefined));
  return { layout, restored: tab };
}

function standingCommands(
  { reporter }: CheckedLaunch,
  { record, commands }: Match,
  tab: SavedTab | undefined,
  running: PaneInfo[],
) {
  const names = lastMembers(record, tab);
  const standing = commands.filter(({ name }) => names.includes(name));
  if (running.length > 0) return standing.filter((command) => running.some(({ handle }) => handle === command.handle));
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
  return standing.filter((command) => !doubtful.includes(command));
}

/** A team that is asked for by name gets all its agents back, and those of its other panes that were stopped. */
function teamCommands(
  { request }: CheckedLaunch,
  { record, commands }: Match,
  tab: SavedTab | undefined,
): PaneCommand[] {
  const team = request.restore?.team;
  const names = (team === undefined ? [] : membersOf(record, team))
    .filter(({ name, kind }) => kind !== null || tab?.ended.some(({ member, batch }) => member === name && batch))
    .map(({ name }) => name);
  return commands.filter(({ name }) => names.includes(name));
}

function shellCell({ handle, focusRank }: SavedPane): PaneCell {
  return { command: shellCommand(handle), member: null, focusRank };
}

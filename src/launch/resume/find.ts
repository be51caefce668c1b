// Going back to what a room held: which tabs can be reopened, and the request that reopens each.
import type { ResolvedLayout } from "../../agents/resolved-layout.ts";
import { RimzError, suggest } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { type Reporter, silent } from "../../base/reporter.ts";
import { plural, shellLine } from "../../base/text.ts";
import { listPanes } from "../../room/client.ts";
import { roomPaths } from "../../room/paths.ts";
import type { PaneInfo } from "../../room/protocol.ts";
import { readTabs, type SavedTab } from "../../room/saved-tabs.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { isOwnShell, lastMembers, latestTabOf, panesOf } from "../history/earlier-tabs.ts";
import { belongsTo, type LaunchRecord, membersOf, readLaunches } from "../history/record.ts";
import { followRenames } from "../history/renames.ts";
import { findLaunchContext, isForeignChannel, type LaunchContext } from "../launch-context.ts";
import { lastingName } from "../pane-commands.ts";
import type { LaunchRequest } from "../request.ts";

export interface Scope {
  room: string;
  channel?: string | undefined;
  tree?: string | undefined;
  /** Tells that tree from another repository's of the same name. */
  folder?: string | undefined;
  team?: string | undefined;
}

/** One tab to bring back. */
export interface Resumable extends Pick<LaunchRecord, "channel" | "cwd"> {
  tree: SavedTab["tree"];
  request: LaunchRequest;
  /** How many agents it holds. */
  agents: number;
  isClosed: boolean;
  openedAt: string;
}

/** The tabs in scope whose folder, and tree, are still there. Throws NOT_FOUND if there are none. */
export async function findResumable(scope: Scope, reporter: Reporter): Promise<Resumable[]> {
  const { channel, tree, folder, team } = scope;
  const all = earlierTabs(scope, await listPanes(scope.room), reporter);
  // Another repository's tree goes by its channel alone.
  const isOnChannel = (past: Resumable) =>
    past.channel === channel || (past.tree?.name === channel && !isForeignChannel(past.channel));
  const wanted = all.filter(
    (past) =>
      (!channel || isOnChannel(past)) && (!tree || past.tree?.name === tree) && (!folder || isInside(folder, past.cwd)),
  );
  const standing = await stillStanding(wanted);
  const isNamed = (channel ?? tree) !== undefined;
  // Naming a channel that has no agent left asks for those that were stopped.
  const wantsStopped = isNamed && !standing.some(({ isClosed, agents }) => !isClosed && agents > 0);
  const chosen = standing.filter(({ isClosed, agents }) => !isClosed || team || (wantsStopped && agents > 0));
  if (chosen.length > 0) return chosen;

  const nothing = `nothing to resume${team ? ` of team \`${team}\`` : ""}${isNamed ? ` on #${channel ?? tree}` : ""}`;
  const stopped = standing.findLast(({ agents }) => agents > 0);
  if (stopped) {
    const hint = `\`${shellLine(["rimz", "agents", "resume", `#${stopped.channel}`])}\` reopens agents that were stopped`;
    throw new RimzError("NOT_FOUND", `${nothing}: every pane had been closed`, hint);
  }
  const gone = wanted.findLast((past) => !standing.includes(past))?.tree?.name;
  if (gone) {
    const hint = `bring it back with \`${shellLine(["rimz", "worktree", "restore", gone])}\`, then resume`;
    throw new RimzError("NOT_FOUND", `${nothing}: tree \`${gone}\` has been removed`, hint);
  }
  const advice = `start one with \`rimz ${team ? `teams ${team}` : "agents LAYOUT"} -w NAME\``;
  const known = all.map((past) => `#${past.channel}`);
  const isSlip = channel && wanted.length === 0;
  throw new RimzError("NOT_FOUND", nothing, isSlip ? suggest(`#${channel}`, known, advice) : advice);
}

/** The tabs that hold these panes, and not those that an earlier server left. */
export function resumableOf(room: string, panes: PaneInfo[], reporter: Reporter): Promise<Resumable[]> {
  const holds = ({ channel, request: { key, shellsOf } }: Resumable) =>
    panes.some((pane) => (shellsOf ? pane.tabId === shellsOf.id : pane.channel === channel && pane.key === key));
  return stillStanding(earlierTabs({ room }, [], reporter).filter((past) => !past.isClosed && holds(past)));
}

/** The tab of each recorded launch, and every other that holds shells and is not open, in the room's order. */
function earlierTabs({ room, team }: Scope, open: PaneInfo[], reporter: Reporter): Resumable[] {
  followRenames(room, silent);
  const tabs = readTabs(roomPaths(room).folder, reporter);
  const launches = readLaunches(room, reporter)
    .filter((launch) => !launch.headless && (!team || membersOf(launch, team).length > 0))
    .map((launch) => ({ launch, tab: latestTabOf(launch, tabs) }));
  const launched = launches.map(({ launch, tab }): Resumable => {
    const { channel, cwd, tree, members, launchedAt } = launch;
    const names = lastMembers(launch, tab);
    return {
      channel,
      cwd,
      tree,
      request: { ...reopening(launch), restore: { team } },
      agents: members.filter(({ name, kind }) => kind !== null && names.includes(name)).length,
      isClosed: tab?.layout === null,
      openedAt: tab?.openedAt ?? launchedAt,
    };
  });

  const shells = (team ? [] : tabs)
    .filter((tab) => panesOf(tab).some((pane) => isOwnShell(tab, pane)))
    .filter(({ id }) => !launches.some(({ tab }) => tab?.id === id) && !open.some(({ tabId }) => tabId === id))
    .map((tab): Resumable => {
      const { channel, cwd, tree, openedAt } = tab;
      const request = { ...returningTo({ ...tab, unconfined: true }), spec: "term", shellsOf: tab };
      return { channel, cwd, tree, request, agents: 0, isClosed: false, openedAt };
    });
  return [...launched, ...shells].sort((a, b) => a.openedAt.localeCompare(b.openedAt));
}

async function stillStanding(tabs: Resumable[]): Promise<Resumable[]> {
  const trees = new Map<string, Tree | undefined>();
  for (const { cwd } of tabs)
    if (!trees.has(cwd) && entryAt(cwd)) trees.set(cwd, (await findLaunchContext({ root: cwd })).tree);
  return tabs.filter((past) => trees.has(past.cwd) && belongsTo(past, trees.get(past.cwd)));
}

/** An empty room looks the same after a reboot as on the first day, so it says what can come back, if anything can. */
export async function resumeReminder(room: string): Promise<string | undefined> {
  const tabs = earlierTabs({ room }, await listPanes(room), silent).filter(
    ({ isClosed, agents }) => !isClosed && agents > 0,
  );
  const agents = (await stillStanding(tabs)).reduce((total, tab) => total + tab.agents, 0);
  if (agents === 0) return undefined;
  return `\`rimz agents resume\` brings back ${plural(agents, "agent")} that ran here`;
}

/** The request that opens a recorded launch again, as today's config defines its layout. */
export function reopening(launch: LaunchRecord): LaunchRequest {
  const { spec, key, tree } = launch;
  return { ...returningTo(launch), spec, key, tree: tree ? { name: tree.name } : undefined, resume: true };
}

/** A tree says itself how it is confined. Nothing outside one can be, so there it takes the user's word to go on. */
function returningTo(past: Pick<Resumable, "channel" | "cwd" | "tree"> & Pick<LaunchRecord, "unconfined">) {
  const { channel, cwd, tree, unconfined } = past;
  return { channel, root: cwd, args: [], isolation: !tree && unconfined ? { mode: "host" } : {} };
}

export function requireResumable(
  context: LaunchContext,
  { spec }: LaunchRequest,
  resolved: ResolvedLayout,
  reporter: Reporter,
): void {
  const { room, channel } = context;
  const names = resolved.members.map(lastingName);
  const earlier = channel === undefined ? [] : readLaunches(room, reporter, channel);
  const isKnown = earlier.some(
    (past) => belongsTo(past, context.tree) && past.members.some(({ name }) => names.includes(name)),
  );
  if (isKnown) return;
  throw new RimzError(
    "NOT_FOUND",
    `\`${spec}\` has not been launched ${channel ? `in #${channel}` : "in a new tree"}, so there is nothing to resume`,
    "name its tree with -w NAME, or leave out --resume to start afresh",
  );
}

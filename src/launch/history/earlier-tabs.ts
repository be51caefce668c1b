// What the room's saved tabs mean for resuming: whose they are, and which of their panes come back.
import type { Reporter } from "../../base/reporter.ts";
import { cellsOf } from "../../layout/layout.ts";
import { roomPaths } from "../../room/paths.ts";
import type { PaneInfo } from "../../room/protocol.ts";
import {
  deleteTab,
  readTabs,
  type SavedPane,
  type SavedTab,
  type TabKey,
  type TabRecord,
} from "../../room/saved-tabs.ts";
import type { LaunchRecord } from "./record.ts";

/** The key of the shell that `rimz` opens in an empty room. It has no launch record. */
export const FIRST_SHELL_KEY = "attach";

type Owner = TabKey & { tree: { id: string | null } | null };

/** Earlier tabs of the same layout were replaced by later launches. */
export function latestTabOf(launch: LaunchRecord, tabs: SavedTab[]): SavedTab | undefined {
  return tabs.findLast((tab) => isTabOf(launch, tab));
}

export function isTabOf({ channel, key, tree }: Owner, tab: TabRecord): boolean {
  return tab.channel === channel && tab.key === key && tab.tree?.id === tree?.id;
}

export function panesOf({ layout }: TabRecord): SavedPane[] {
  return layout ? cellsOf(layout) : [];
}

/** Whether the pane is a plain shell, which needs no launch record to open again. */
export function isOwnShell({ key }: TabRecord, { member }: SavedPane): boolean {
  return member === null || key === FIRST_SHELL_KEY;
}

/**
 * The names of the members that a launch last stood with. For a tab that has been closed, they are those that the user
 * closed last or along with its last agent. With no tab record they are all.
 */
export function lastMembers({ members }: LaunchRecord, tab: SavedTab | undefined): string[] {
  if (!tab) return members.map(({ name }) => name);
  if (tab.layout) return panesOf(tab).flatMap(({ member }) => member ?? []);
  const agents = members.filter(({ kind }) => kind !== null).map(({ name }) => name);
  const lastAgent = tab.ended.findLast(({ member }) => agents.includes(member));
  const batches = [lastAgent?.batch, tab.ended.at(-1)?.batch].filter(Boolean);
  const closed = tab.ended.filter(({ batch }) => batches.includes(batch)).map(({ member }) => member);
  return [...new Set([...(lastAgent ? [lastAgent.member] : agents), ...closed])];
}

/** Forgets the tabs that `opened` has replaced. One with shells that the user split off stays until it is resumed. */
export function forgetReplacedTabs(room: string, owner: Owner, opened: PaneInfo[], reporter: Reporter): void {
  const { folder } = roomPaths(room);
  for (const tab of readTabs(folder, reporter, owner)) {
    const isKept = opened.some(({ tabId }) => tabId === tab.id) || panesOf(tab).some(({ member }) => member === null);
    if (isTabOf(owner, tab) && !isKept) deleteTab(folder, tab);
  }
}

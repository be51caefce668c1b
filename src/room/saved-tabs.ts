// A room's tabs on disk, a file each, so that they can be opened again after the server has gone. A file says which
// panes there were and where, never what they ran or with which environment.
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../base/files.ts";
import { recordFormat } from "../base/records.ts";
import type { Reporter } from "../base/reporter.ts";
import { digest } from "../base/text.ts";
import { layoutSchema } from "./protocol.ts";

const SavedPane = v.object({
  handle: v.string(),
  /** Null for a shell that the user opened. */
  member: v.nullable(v.string()),
  focusRank: v.number(),
});
export type SavedPane = v.InferOutput<typeof SavedPane>;

/** Rounding can take a share just past the 100 that a launch accepts. */
const SavedLayout = layoutSchema(SavedPane, v.pipe(v.number(), v.toMaxValue(100)));

const EndedMember = v.object({
  member: v.string(),
  /** Shared by the panes that the user closed in one go. Null if the program ended by itself. */
  batch: v.nullable(v.string()),
});
export type EndedMember = v.InferOutput<typeof EndedMember>;

const TabRecord = v.object({
  id: v.pipe(v.string(), v.uuid()),
  channel: v.string(),
  key: v.nullable(v.string()),
  cwd: v.string(),
  tree: v.nullable(v.object({ name: v.string(), id: v.nullable(v.string()) })),
  openedAt: v.string(),
  /** The open panes. Null once the last has closed. */
  layout: v.nullable(SavedLayout),
  /** In the order in which they ended. */
  ended: v.array(EndedMember),
});
export type TabRecord = v.InferOutput<typeof TabRecord>;

export interface SavedTab extends TabRecord {
  /** A pane has ended since, and the server could not write down which. */
  isOutdated: boolean;
}

export const tabFormat = recordFormat("tab record", 1, TabRecord);

/** The tabs that one layout has had in one channel. */
export type TabKey = Pick<TabRecord, "channel" | "key">;
type TabName = TabKey & Pick<TabRecord, "id">;

const OUTDATED = ".outdated.json";

export const tabsFolder = (roomFolder: string) => join(roomFolder, "tabs");

const prefixOf = ({ channel, key }: TabKey) => digest(JSON.stringify([channel, key]), 12);
const pathOf = (roomFolder: string, tab: TabName, ending = ".json") =>
  join(tabsFolder(roomFolder), `${prefixOf(tab)}-${tab.id}${ending}`);

/** The room's tabs, or those of one key, oldest first. */
export function readTabs(roomFolder: string, reporter: Pick<Reporter, "warn">, only?: TabKey): SavedTab[] {
  const prefix = only ? prefixOf(only) : "";
  return namesIn(tabsFolder(roomFolder))
    .filter((name) => name.startsWith(prefix) && name.endsWith(".json"))
    .flatMap((name) => {
      const record = tabFormat.tryRead(join(tabsFolder(roomFolder), name), reporter);
      return record ? { ...record, isOutdated: name.endsWith(OUTDATED) } : [];
    })
    .sort((a, b) => a.openedAt.localeCompare(b.openedAt));
}

export function saveTab(roomFolder: string, tab: TabRecord, options: { durable: boolean }): void {
  tabFormat.write(pathOf(roomFolder, tab), tab, options);
  rmSync(pathOf(roomFolder, tab, OUTDATED), { force: true });
}

/** Stores a tab under another channel, which its file is named after. */
export function moveTab(roomFolder: string, from: TabName, { isOutdated, ...to }: SavedTab): void {
  saveTab(roomFolder, to, { durable: true });
  if (isOutdated) markOutdated(roomFolder, to);
  if (to.channel !== from.channel) deleteTab(roomFolder, from);
}

/** A rename, which a full disk still allows. */
export function markOutdated(roomFolder: string, tab: TabName): void {
  if (entryAt(pathOf(roomFolder, tab))) renameSync(pathOf(roomFolder, tab), pathOf(roomFolder, tab, OUTDATED));
}

export function deleteTab(roomFolder: string, tab: TabName): void {
  for (const ending of [".json", OUTDATED]) rmSync(pathOf(roomFolder, tab, ending), { force: true });
}

// Deletes launch records, tab records and conversation folders once nothing is left to resume them in.
import { rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { unusedConversationFolders } from "../../agents/conversation.ts";
import { messageOf } from "../../base/errors.ts";
import { entryAt, namesIn, readText } from "../../base/files.ts";
import { rimzHome } from "../../base/paths.ts";
import type { RecordFormat } from "../../base/records.ts";
import { type Reporter, silent } from "../../base/reporter.ts";
import { findRepository } from "../../git/repository.ts";
import { roomPaths } from "../../room/paths.ts";
import { tabFormat, tabsFolder } from "../../room/saved-tabs.ts";
import { repositoryFormat, repositoryRecords } from "../../worktree/register/known-repositories.ts";
import { statePath } from "../../worktree/tree/context.ts";
import { listTrees } from "../../worktree/tree/trees.ts";
import { listSaved } from "../../worktree/undo/records.ts";
import { isOwnShell, isTabOf, panesOf } from "./earlier-tabs.ts";
import { launchesFolder, launchFormat, type LaunchRecord } from "./record.ts";

const DAY_MS = 86_400_000;
/** A file's time says when it was last known to be needed. Until it is this old, nobody asks again. */
const CHECK_AFTER_MS = 60 * DAY_MS;
/** An unmounted disk looks the same as a deleted repository. */
const UNSEEN_LIFE_MS = 730 * DAY_MS;

type Need = "needed" | "unneeded" | "unseen";

/** Never throws: a launch must not fail over tidying. */
export async function expireHistory(ownRoom: string, reporter: Reporter): Promise<void> {
  try {
    const rooms = pathsIn(join(rimzHome(), "rooms"));
    const trees = new TreeSurvey(ownRoom);
    for (const room of rooms) {
      for (const { path, record } of dueForCheck(launchesFolder(room), launchFormat))
        keepOrDelete(path, await trees.needOf(record, room));
      expireTabs(room);
    }
    expireConversations(rooms);
  } catch (error) {
    reporter.warn(`old launch records were not cleared: ${messageOf(error)}`);
  }
}

function expireTabs(room: string): void {
  const tabs = dueForCheck(tabsFolder(room), tabFormat);
  const launches = tabs.length > 0 ? pathsIn(launchesFolder(room)).map((path) => launchFormat.tryRead(path)) : [];
  for (const { path, record: tab } of tabs) {
    // A launch that lost its tab's record would reopen what had been closed.
    if (launches.some((launch) => !launch || isTabOf(launch, tab))) keepOrDelete(path, "needed");
    else keepOrDelete(path, panesOf(tab).some((pane) => isOwnShell(tab, pane)) ? needOfFolder(tab.cwd) : "unneeded");
  }
}

/** The records are searched as text, so that one from a newer rimz keeps its conversations too. */
function expireConversations(rooms: string[]): void {
  const unused = unusedConversationFolders();
  if (unused.length === 0) return;
  const records = rooms.flatMap((room) => pathsIn(launchesFolder(room))).map((path) => readText(path) ?? "");
  for (const { id, path } of unused)
    keepOrDelete(path, records.some((text) => text.includes(id)) ? "needed" : "unneeded");
}

/** Asks each repository at most once which trees it has or can restore. */
class TreeSurvey {
  readonly #ownRoom: string;
  readonly #ids = new Map<string, Set<string | undefined> | undefined>();

  constructor(ownRoom: string) {
    this.#ownRoom = ownRoom;
  }

  async needOf({ tree, cwd }: LaunchRecord, room: string): Promise<Need> {
    if (!tree) return needOfFolder(cwd);
    // A record that names no repository most likely belongs to its room's, but may belong to any.
    const roots = tree.repo ? [tree.repo] : [this.#ownRoom, ...knownRoots()];
    const likeliest = tree.repo ?? roots.find((root) => roomPaths(root).folder === room);
    if (!likeliest || !(await this.#idsIn(likeliest))) return needOfFolder(cwd);
    for (const root of [likeliest, ...roots]) if ((await this.#idsIn(root))?.has(tree.id)) return "needed";
    return "unneeded";
  }

  async #idsIn(root: string) {
    if (!this.#ids.has(root)) this.#ids.set(root, await this.#survey(root).catch(() => undefined));
    return this.#ids.get(root);
  }

  /** Undefined unless every tree and restore record can be seen. */
  async #survey(root: string) {
    const repo = await findRepository(root);
    if (repo?.root !== root) return undefined;
    const faults: string[] = [];
    const reporter = { ...silent, warn: (fault: string) => faults.push(fault) };
    // In the order in which a tree passes through them, so that one that is being removed is found somewhere.
    const trees = listTrees(repo);
    const removing = namesIn(statePath(repo, "removing"));
    const saved = listSaved({ repo, reporter });
    if (faults.length > 0 || removing.length > 0 || trees.some(({ marker }) => !marker)) return undefined;
    return new Set([...trees, ...saved.map(({ record }) => record)].map(({ marker }) => marker?.id));
  }
}

function needOfFolder(folder: string): Need {
  return entryAt(folder) ? "needed" : "unseen";
}

function keepOrDelete(path: string, need: Need): void {
  if (need === "needed") utimesSync(path, new Date(), new Date());
  else if (need === "unneeded" || isOlder(path, UNSEEN_LIFE_MS)) rmSync(path, { recursive: true, force: true });
}

/** A record that cannot be read is left alone. */
function dueForCheck<T>(folder: string, format: RecordFormat<T>): { path: string; record: T }[] {
  return pathsIn(folder).flatMap((path) => {
    const record = isOlder(path, CHECK_AFTER_MS) && format.tryRead(path);
    return record ? { path, record } : [];
  });
}

function knownRoots(): string[] {
  return repositoryRecords().flatMap((path) => repositoryFormat.tryRead(path)?.root ?? []);
}

function isOlder(path: string, ageMs: number): boolean {
  return (entryAt(path)?.mtimeMs ?? Infinity) < Date.now() - ageMs;
}

function pathsIn(folder: string): string[] {
  return namesIn(folder).map((name) => join(folder, name));
}

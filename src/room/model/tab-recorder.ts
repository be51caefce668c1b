// Keeps each tab's record true as panes open, move and end, since a server that is killed writes nothing more.
import { randomUUID } from "node:crypto";
import { cellsOf, type Layout, mapCells } from "../../layout/layout.ts";
import { keepCells, without } from "../../layout/rearrange.ts";
import { logError } from "../log.ts";
import { deleteTab, markOutdated, saveTab, type TabRecord } from "../saved-tabs.ts";
import type { Pane } from "./pane.ts";
import type { Tab } from "./tab.ts";

/** A drag moves a border many times a second. */
const GATHER_MS = 50;
const RETRY_MS = 2000;

interface Entry {
  record: Omit<TabRecord, "layout">;
  /** The tab's live panes, or while there are `killed` panes, the last layout that held them. */
  layout: Layout<Pane> | undefined;
  killed: Set<Pane>;
  /** Agents that are killed together, as by a forced removal, are resumed together. */
  killedBatch?: string;
  written?: string;
}

export class TabRecorder {
  readonly #folder: string;
  readonly #entries = new Map<Tab, Entry>();
  #timer: NodeJS.Timeout | undefined;

  constructor(roomFolder: string) {
    this.#folder = roomFolder;
  }

  noteOpened(tab: Tab): void {
    for (const pane of this.#entries.get(tab)?.killed ?? []) this.noteEnded(tab, pane, null);
    const entry = this.#entries.get(tab) ?? { record: newRecord(tab), layout: tab.layout, killed: new Set() };
    this.#entries.set(tab, entry);
    const isBack = (member: string) => tab.panes.some((pane) => pane.member === member && !pane.isDead);
    entry.record.ended = entry.record.ended.filter(({ member }) => !isBack(member));
    this.#save(tab, entry, "opened");
  }

  noteRenamed(tab: Tab): void {
    const entry = this.#entries.get(tab);
    if (!entry) return;
    const before = entry.record;
    const { channel, tree } = newRecord(tab);
    entry.record = { ...before, channel, tree };
    if (this.#save(tab, entry, "opened") && channel !== before.channel) deleteTab(this.#folder, before);
  }

  /** Sizes or the focus may have changed. */
  noteRearranged(waitMs = GATHER_MS): void {
    this.#timer ??= setTimeout(() => this.#saveAll(), waitMs).unref();
  }

  /** Call it while the pane is in its tab. It stays in the record until `noteEnded`. */
  noteKilled(tab: Tab, pane: Pane): void {
    const entry = this.#entries.get(tab);
    if (entry?.killed.size === 0) Object.assign(entry, { layout: liveLayout(tab), killedBatch: randomUUID() });
    entry?.killed.add(pane);
  }

  /** Call it once the pane has left its tab, or is dead. */
  noteEnded(tab: Tab, pane: Pane, batch: string | null): void {
    const entry = this.#entries.get(tab);
    if (!entry?.layout || !cellsOf(entry.layout).includes(pane)) return;
    entry.layout = without(entry.layout, pane);
    if (entry.killed.delete(pane) && pane.spec.agent) batch ??= entry.killedBatch ?? null;
    if (pane.member !== undefined) entry.record.ended.push({ member: pane.member, batch });
    this.#save(tab, entry, "ended");
  }

  /** For when the machine is evidently not going down. */
  endKilled(): void {
    for (const [tab, { killed }] of this.#entries) for (const pane of killed) this.noteEnded(tab, pane, null);
  }

  /** Leaves the records as the room stands now, whatever ends afterwards. */
  finish(): void {
    this.#saveAll();
    this.#entries.clear();
  }

  #saveAll(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [tab, entry] of this.#entries) this.#save(tab, entry, "rearranged");
  }

  /** Returns whether the file is up to date. */
  #save(tab: Tab, entry: Entry, change: "opened" | "ended" | "rearranged"): boolean {
    if (entry.layout && entry.killed.size === 0) entry.layout = liveLayout(tab);
    const layout = entry.layout ? mapCells(entry.layout, savedPane) : null;
    const record = { ...entry.record, layout };
    const text = JSON.stringify(record);
    if (text === entry.written) return true;
    try {
      if (!layout && record.key === null) deleteTab(this.#folder, record);
      else saveTab(this.#folder, record, { durable: change !== "rearranged" });
      entry.written = text;
      if (!layout) this.#entries.delete(tab);
    } catch (error) {
      logError(error);
      this.noteRearranged(RETRY_MS);
      if (change === "ended") this.#markOutdated(record);
    }
    return text === entry.written;
  }

  #markOutdated(record: TabRecord): void {
    try {
      markOutdated(this.#folder, record);
    } catch (error) {
      logError(error);
    }
  }
}

function liveLayout({ layout }: Tab): Layout<Pane> | undefined {
  return keepCells(layout, (pane) => (pane.isDead ? undefined : pane));
}

function newRecord({ id, channel, key, focused: { spec, tree } }: Tab): Entry["record"] {
  return {
    id,
    channel,
    key: key ?? null,
    cwd: spec.cwd,
    tree: tree ? { name: tree.name, id: tree.id ?? null } : null,
    openedAt: new Date().toISOString(),
    ended: [],
  };
}

function savedPane({ handle, member, focusRank }: Pane) {
  return { handle, member: member ?? null, focusRank };
}

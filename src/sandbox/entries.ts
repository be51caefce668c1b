// An entry is one confined program. Its record stays until its work has been collected, whatever became of the process.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { namesIn } from "../base/files.ts";
import { isThisProcess, mayBeAlive, thisProcess } from "../base/processes.ts";
import { recordFormat } from "../base/records.ts";
import { workFolder } from "./site.ts";

const EntrySchema = v.object({
  pid: v.number(),
  started: v.string(),
  /** The container engine's program, in docker mode. */
  engine: v.optional(v.string()),
  /** The submodules that have been read-only for as long as anything has been running in the tree. */
  sealed: v.array(v.string()),
  /** Set for an agent in a pane, which may be sent messages. */
  address: v.optional(v.object({ pane: v.string(), handle: v.string(), channel: v.string() })),
});

export type Entry = v.InferOutput<typeof EntrySchema> & { id: string };

const entryFormat = recordFormat("confinement entry", 1, EntrySchema);
const entriesFolder = (adminDir: string) => join(workFolder(adminDir), "entries");

export function addEntry(adminDir: string, details: Pick<Entry, "engine" | "sealed" | "address">): Entry {
  const record = { ...thisProcess(), ...details, sealed: sealedInAll([details, ...listEntries(adminDir)]) };
  const id = `${record.pid}-${record.started}`;
  entryFormat.write(join(entriesFolder(adminDir), `${id}.json`), record);
  return { ...record, id };
}

export function listEntries(adminDir: string): Entry[] {
  return namesIn(entriesFolder(adminDir))
    .filter((file) => file.endsWith(".json"))
    .flatMap((file) => {
      const record = entryFormat.read(join(entriesFolder(adminDir), file));
      return record ? { ...record, id: file.slice(0, -".json".length) } : [];
    });
}

/** The entries that are running, less the caller's own. */
export function otherLiveEntries(adminDir: string): Entry[] {
  return listEntries(adminDir).filter((entry) => !isThisProcess(entry) && mayBeAlive(entry));
}

/** Whether a program has run in the tree whose work has not been collected, or that cannot be told. */
export function hasEntries(adminDir: string): boolean {
  return namesIn(entriesFolder(adminDir)).some((file) => file.endsWith(".json"));
}

export function sealedInAll(entries: Pick<Entry, "sealed">[]): string[] {
  return (entries[0]?.sealed ?? []).filter((path) => entries.every(({ sealed }) => sealed.includes(path)));
}

export function dropEntry(adminDir: string, { id }: Entry): void {
  rmSync(join(entriesFolder(adminDir), `${id}.json`), { force: true });
}

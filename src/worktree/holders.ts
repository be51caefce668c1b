// Who is using a tree: those who said so in a holder record, and any process that stands in it.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../base/files.ts";
import { processTable } from "../base/process-table.ts";
import { isRunning } from "../base/processes.ts";
import { recordFormat } from "../base/records.ts";
import { OWN_GIT_TAG } from "../git/run.ts";
import { hasBeenConfined } from "../sandbox/site.ts";

export interface Holder {
  pid: number;
  label: string;
}

/** The label of a pane without an agent. One with an agent is labelled by its address. */
export const PLAIN_PANE = "pane";

export const HOLDERS_FOLDER = "rimz-holders";

export const holderFormat = recordFormat("holder record", 1, v.object({ label: v.string() }));

let claims = 0;

/** Holds a tree for as long as the process lives, or until the returned function is called. */
export function holdTree(adminDir: string, { pid, label }: Holder): () => void {
  const holder = processTable.one(pid);
  if (!holder || !entryAt(adminDir)) return () => {};
  // The name alone says whether the holder lives, so even a record that cannot be read lapses with its process.
  const path = join(adminDir, HOLDERS_FOLDER, `${pid}-${holder.started}-${claims++}.json`);
  holderFormat.write(path, { label }, { durable: false });
  return () => rmSync(path, { force: true });
}

/** The processes that stand in each folder or below it. One scan serves any number of trees. */
export type Occupancy = Map<string, number[]>;

export function scanOccupancy(ignored: Set<number> = new Set([process.pid])): Occupancy {
  const occupancy: Occupancy = new Map();
  for (const [pid, directory] of processTable.workingDirectories()) {
    if (ignored.has(pid)) continue;
    for (let folder = directory; folder !== dirname(folder); folder = dirname(folder)) {
      occupancy.set(folder, [...(occupancy.get(folder) ?? []), pid]);
    }
  }
  return occupancy;
}

export function holdersOf({ path, adminDir }: { path: string; adminDir: string }, occupancy: Occupancy): Holder[] {
  const recorded = recordedHolders(adminDir);
  const standing = occupancy.get(path) ?? [];
  if (standing.length === 0) return recorded;

  // A confined holder's programs are not its children, so they are known by a variable instead.
  const isConfined = recorded.length > 0 && hasBeenConfined(adminDir);
  const tags = [OWN_GIT_TAG, ...(isConfined ? ["RIMZ_ISOLATION=sandbox", "RIMZ_ISOLATION=docker"] : [])];
  const tagged = tags.flatMap((tag) => processTable.withVariable(tag));
  const named = new Set([...recorded.map(({ pid }) => pid), ...standing]);
  const strangers = standing.flatMap((pid) => {
    const info = processTable.one(pid);
    // A holder's children add nothing to the picture, and another rimz looking at the tree is not using it.
    if (!info || named.has(info.parent) || recorded.some((holder) => holder.pid === pid) || tagged.includes(pid))
      return [];
    return { pid, label: info.name };
  });
  return [...recorded, ...strangers];
}

function recordedHolders(adminDir: string): Holder[] {
  const folder = join(adminDir, HOLDERS_FOLDER);
  return namesIn(folder).flatMap((name) => {
    const [, pid, started = ""] = /^(\d+)-(\w*)-\d+\.json$/.exec(name) ?? [];
    if (!pid || !isRunning({ pid: Number(pid), started })) return [];
    try {
      const record = holderFormat.read(join(folder, name));
      return record ? { pid: Number(pid), label: record.label } : [];
    } catch {
      return { pid: Number(pid), label: PLAIN_PANE };
    }
  });
}

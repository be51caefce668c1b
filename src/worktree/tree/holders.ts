// Who is using a tree: those who said so in a holder record, and any process that stands in it or writes there.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { processTable } from "../../base/process-table/index.ts";
import { identify, presenceOf } from "../../base/processes.ts";
import { recordFormat } from "../../base/records.ts";
import { OWN_GIT_TAG } from "../../git/environment.ts";
import { hasBeenConfined } from "../../sandbox/paths.ts";

export interface Holder {
  pid: number;
  label: string;
  /** For a process in another PID namespace, which is presumed alive: the record to delete once it has ended. */
  unseenRecord?: string;
}

/** What a forced removal may stop: a pane's program, or a rimz that runs a program in the foreground. */
export type HolderKind = "pane" | "run";

export interface RecordedHolder extends Holder {
  kind: HolderKind | undefined;
  record: string;
}

export const HOLDERS_FOLDER = "rimz-holders";

export const holderFormat = recordFormat(
  "holder record",
  1,
  v.object({ label: v.string(), kind: v.optional(v.picklist(["pane", "run"])) }),
);

let claims = 0;

/** Holds a tree for as long as the process lives, or until the returned function is called. */
export function holdTree(adminDir: string, { pid, label, kind }: Holder & { kind?: HolderKind }): () => void {
  if (!processTable.one(pid) || !entryAt(adminDir)) return () => {};
  // The name alone says whether the holder lives, so even a record that cannot be read lapses with its process.
  const path = join(adminDir, HOLDERS_FOLDER, `${pid}-${identify(pid).started}-${claims++}.json`);
  holderFormat.write(path, { label, kind }, { durable: false });
  return () => rmSync(path, { force: true });
}

/** The folders that processes stand in, and the files that they have open for writing. One scan serves any number of trees. */
export interface Occupancy {
  uses: { pid: number; path: string }[];
  /** Processes that hold nothing, even by a record. */
  callers: Set<number>;
}

export function scanOccupancy(callers = new Set<number>()): Occupancy {
  const standing = [...processTable.workingDirectories()].map(([pid, path]) => ({ pid, path }));
  const uses = [...standing, ...processTable.filesBeingWritten()];
  return { uses: uses.filter(({ pid }) => pid !== process.pid && !callers.has(pid)), callers };
}

export function holdersOf(
  { path, adminDir }: { path: string; adminDir: string },
  { uses, callers }: Occupancy,
): Holder[] {
  const recorded = recordedHolders(adminDir)
    .filter(({ pid, unseenRecord }) => unseenRecord ?? !callers.has(pid))
    .map(({ kind: _kind, record: _record, ...holder }) => holder);
  const standing = [...new Set(uses.filter((use) => isInside(path, use.path)).map(({ pid }) => pid))];
  if (standing.length === 0) return recorded;

  // A confined holder's programs are not its children, so they are known by a variable instead.
  const isConfined = recorded.length > 0 && hasBeenConfined(adminDir);
  const tags = [OWN_GIT_TAG, ...(isConfined ? ["RIMZ_ISOLATION=sandbox", "RIMZ_ISOLATION=docker"] : [])];
  const tagged = tags.flatMap((tag) => processTable.withVariable(tag));
  const known = recorded.filter(({ unseenRecord }) => !unseenRecord).map(({ pid }) => pid);
  const named = new Set([...known, ...standing]);
  const strangers = standing.flatMap((pid) => {
    const info = processTable.one(pid);
    // A holder's children add nothing to the picture, and another rimz looking at the tree is not using it.
    if (!info || named.has(info.parent) || known.includes(pid) || tagged.includes(pid)) return [];
    return { pid, label: info.name };
  });
  return [...recorded, ...strangers];
}

export function recordedHolders(adminDir: string): RecordedHolder[] {
  const folder = join(adminDir, HOLDERS_FOLDER);
  return namesIn(folder).flatMap((name) => {
    const [, pid, started = ""] = /^(\d+)-(\w*)-\d+\.json$/.exec(name) ?? [];
    const presence = pid ? presenceOf({ pid: Number(pid), started }) : "ended";
    if (presence === "ended") return [];
    const record = join(folder, name);
    const holder = { pid: Number(pid), record, ...(presence === "unseen" && { unseenRecord: record }) };
    try {
      const written = holderFormat.read(record);
      return written ? { ...holder, label: written.label, kind: written.kind } : [];
    } catch {
      return { ...holder, label: "a process", kind: undefined };
    }
  });
}

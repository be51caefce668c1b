// A restore record is a folder in the git directory. It sits in rimz/removing/ until its removal is complete.
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { namesIn } from "../../base/files.ts";
import { withLock } from "../../base/lock.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { LOCK_PATIENCE_MS, type Reading, statePath } from "../tree/context.ts";
import { CommitId, MarkerSchema } from "../tree/marker.ts";

const RestoreSchema = v.object({
  name: v.string(),
  /** `unfinished` is a creation that was rolled back, `reset` a slot that was returned, and `refreshed` one that was handed out. */
  kind: v.picklist(["removed", "parked", "unfinished", "reset", "refreshed"]),
  removed_at: v.pipe(v.string(), v.isoTimestamp()),
  /** False until everything has been saved. */
  complete: v.boolean(),
  path: v.string(),
  admin_dir: v.string(),
  marker: MarkerSchema,
  head: v.nullable(CommitId),
  /** The commit of its target that holds the same changes under another id, if one does. */
  landed_at: v.optional(CommitId),
  /** The branch that was checked out. */
  branch: v.nullable(v.string()),
  /** The tree's own branch, which may be another, and what was to become of it. */
  own_branch: v.nullable(
    v.object({
      name: v.string(),
      tip: CommitId,
      outcome: v.picklist(["deleted", "forced", "kept"]),
      reason: v.nullable(v.string()),
    }),
  ),
  branch_config: v.record(v.string(), v.string()),
  /** Whether the index or the files differed from HEAD, or a git operation was under way. */
  uncommitted: v.boolean(),
  /** What was saved, for people to read. */
  saved: v.array(v.string()),
  /** The regenerable folders that were not. */
  unsaved: v.optional(v.array(v.string()), []),
  /** The user named this tree for removal. Unless that is known, nothing that only this record has may expire. */
  requested: v.optional(v.boolean(), false),
  /** Whether the gate found work in the tree that had not landed. */
  held_work: v.optional(v.boolean(), false),
  /** Seed copies that equalled the main checkout's. Any that the archive lacks is copied from there again. */
  unchanged_seeds: v.array(v.string()),
  /** The checkout that those came from. */
  seed_source: v.optional(v.string()),
  /** Each submodule's folder, with its repository's place in the admin folder. */
  submodules: v.record(v.string(), v.string()),
});

export type RestoreRecord = v.InferOutput<typeof RestoreSchema>;

export const restoreFormat = recordFormat("restore record", 1, RestoreSchema);

export interface Saved {
  id: string;
  folder: string;
  record: RestoreRecord;
}

export const PARTS = {
  record: "record.json",
  /** Edited, untracked and precious files, seeds, and nested repositories. */
  files: "files.tar",
  /** The folders above those, for their modes. */
  folders: "folders.tar",
  /** Tracked files of which a filter hides something. */
  filtered: "filtered.tar",
  /** The index, the reflog, any operation's state, and the submodules' repositories. */
  admin: "admin.tar",
  /** A confined tree's homes, less the credentials. */
  homes: "homes.tar",
  objects: "objects.pack",
  /** Tracked paths that must not be checked out again, separated by NUL. */
  changed: "changed",
} as const;

/** Holds the commit that the saved pack builds on. That commit is on the tree's base, so pushing it gives nothing away. */
export const anchorRef = (id: string) => `refs/rimz/removed/${id}`;

export function writeRecord({ folder, record }: Saved): void {
  restoreFormat.write(join(folder, PARTS.record), record);
}

export function readSaved(folder: string): Saved | undefined {
  const record = restoreFormat.read(join(folder, PARTS.record));
  return record && { id: basename(folder), folder, record };
}

/** Newest first. One that cannot be read is reported and left as it is. */
export function listSaved({ repo, reporter }: Reading): Saved[] {
  return namesIn(statePath(repo, "removed"))
    .sort()
    .reverse()
    .flatMap((id) => {
      const folder = statePath(repo, "removed", id);
      const record = restoreFormat.tryRead(join(folder, PARTS.record), reporter);
      return record ? { id, folder, record } : [];
    });
}

/** A branch that had no commit yet comes back at the tree's base, with its index as it was. */
export function startOf({ head, marker }: RestoreRecord): string {
  return head ?? marker.base_ref;
}

/** Where the tree's folder lies while it is removed: beside it, so that the rename is atomic and relative links still work. */
export function asidePath({ id, record }: Saved): string {
  return join(dirname(record.path), `.rimz-removing-${id}`);
}

/** Moves a record to where `restore` finds it. */
export function fileRecord({ repo }: Reading, saved: Saved): Saved {
  const folder = statePath(repo, "removed", saved.id);
  mkdirSync(statePath(repo, "removed"), { recursive: true, mode: 0o700 });
  renameSync(saved.folder, folder);
  return { ...saved, folder };
}

/** Held to restore or delete a filed record. Take it after a tree's lock. `work` is not called if the record has gone. */
export function withRecordLock<T>(
  { repo }: Reading,
  { id, folder }: Saved,
  work: () => Promise<T>,
  waitMs = LOCK_PATIENCE_MS,
) {
  return withLock(statePath(repo, "locks/records", id), { what: `the restore record ${id}`, waitMs }, () =>
    readSaved(folder) ? work() : undefined,
  );
}

export async function dropSaved(repo: Repository, { id, folder }: Pick<Saved, "id" | "folder">): Promise<void> {
  // The record goes first, so that a half-deleted folder is never offered. Git goes last, since it needs free space.
  for (const name of Object.values(PARTS)) rmSync(join(folder, name), { force: true });
  await repo.git.text(["update-ref", "-d", anchorRef(id)]);
  rmSync(folder, { recursive: true, force: true });
}

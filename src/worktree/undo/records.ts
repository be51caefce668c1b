// A restore record is a folder in the git directory. It sits in rimz/removing/ until its removal is complete.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { toRimzError } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { git } from "../../git/run.ts";
import { type Context, statePath, withTreeLock } from "../context.ts";
import { survey } from "../gate/inventory.ts";
import { CommitId, MarkerSchema } from "../marker.ts";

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
  /** Seed copies that were not saved because the main checkout had the same bytes. */
  unchanged_seeds: v.array(v.string()),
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
  /** Edited, untracked and precious files, and nested repositories. */
  files: "files.tar",
  /** The folders above those, for their modes. */
  folders: "folders.tar",
  /** Tracked files that pass through a filter. */
  filtered: "filtered.tar",
  /** The index, the reflog, any operation's state, and the submodules' repositories. */
  admin: "admin.tar",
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
export function listSaved({ repo, reporter }: Context): Saved[] {
  return namesIn(statePath(repo, "removed"))
    .sort()
    .reverse()
    .flatMap((id) => {
      try {
        return readSaved(statePath(repo, "removed", id)) ?? [];
      } catch (error) {
        reporter.warn(toRimzError(error).message);
        return [];
      }
    });
}

export function expiryOf({ config }: Context, { removed_at }: RestoreRecord): Date {
  return new Date(Date.parse(removed_at) + config.agents.worktree["restore-days"] * 86_400_000);
}

export async function dropSaved(repo: Repository, { id, folder }: Pick<Saved, "id" | "folder">): Promise<void> {
  // The record goes first, so that a half-deleted folder is never offered for restoring.
  rmSync(join(folder, PARTS.record), { force: true });
  await git(repo.root, ["update-ref", "-d", anchorRef(id)]);
  rmSync(folder, { recursive: true, force: true });
}

/** Deletes the records that have outlived `restore-days`. */
export async function expireSaved(
  context: Context,
  { dryRun = false } = {},
): Promise<{ ids: string[]; bytes: number }> {
  const expired = listSaved(context).filter(({ record }) => expiryOf(context, record).getTime() < Date.now());
  const bytes = expired.reduce((sum, { folder }) => sum + survey(folder).bytes, 0);
  if (!dryRun)
    for (const saved of expired) await withTreeLock(context, saved.record.name, () => dropSaved(context.repo, saved));
  return { ids: expired.map(({ id }) => id), bytes };
}

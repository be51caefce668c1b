// When a restore record goes: after `restore-days`, or on the user's word if it may be all that is left of something.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { unlessLocked } from "../../base/lock.ts";
import type { Context } from "../tree/context.ts";
import { dropUnusedAnchors } from "./checkpoint-anchors.ts";
import { FileListing } from "./file-listing.ts";
import { asidePath, dropSaved, listSaved, PARTS, type Saved, withRecordLock } from "./records.ts";

/** Null for a record that stays until the user clears it. */
export function expiryOf({ config }: Context, saved: Saved): Date | null {
  if (holdsWork(saved) || (!saved.record.requested && entryAt(join(saved.folder, PARTS.homes)))) return null;
  return new Date(Date.parse(saved.record.removed_at) + config.agents.worktree["restore-days"] * 86_400_000);
}

/** Whether it may be all that is left of a file or a commit that its user never asked to remove. An agent's home aside. */
export function holdsWork(saved: Saved): boolean {
  return entryAt(asidePath(saved)) !== undefined || (!saved.record.requested && hasOnlyCopy(saved));
}

export function sizeOf(saved: Saved): number {
  return new FileListing(saved.folder).bytes() + new FileListing(asidePath(saved)).bytes();
}

/** Deletes the records that have outlived `restore-days`. */
export function expireSaved(context: Context, options: { dryRun?: boolean } = {}): Promise<Forgotten> {
  const hasExpired = (saved: Saved) => (expiryOf(context, saved)?.getTime() ?? Infinity) < Date.now();
  return forgetSaved(context, listSaved(context).filter(hasExpired), options);
}

export interface Forgotten {
  ids: string[];
  bytes: number;
}

/** Deletes these records for good, but none that is being restored. */
export async function forgetSaved(context: Context, records: Saved[], { dryRun = false } = {}): Promise<Forgotten> {
  const forgotten: Forgotten = { ids: [], bytes: 0 };
  for (const saved of records) {
    const forget = async () => {
      forgotten.ids.push(saved.id);
      forgotten.bytes += sizeOf(saved);
      if (dryRun) return;
      rmSync(asidePath(saved), { recursive: true, force: true });
      await dropSaved(context.repo, saved);
    };
    await (dryRun ? forget() : unlessLocked(withRecordLock(context, saved, forget, 0)));
  }
  if (!dryRun && forgotten.ids.length > 0) await dropUnusedAnchors(context.repo);
  return forgotten;
}

function hasOnlyCopy({ folder, record }: Saved): boolean {
  const { saved, uncommitted, held_work: heldWork, unchanged_seeds: seeds, marker } = record;
  return (
    saved.length > 0 ||
    uncommitted ||
    heldWork ||
    record.own_branch?.outcome === "forced" ||
    entryAt(join(folder, PARTS.filtered)) !== undefined ||
    seeds.some((path) => !entryAt(join(record.seed_source ?? marker.repo_root, path)))
  );
}

// The only code that deletes a tree's files. Each is looked at just before it goes, so a late write is never lost.
import { chmodSync, type Stats } from "node:fs";
import { readdir, rmdir, unlink } from "node:fs/promises";
import pLimit from "p-limit";
import { deleteFile, deleteIfEmpty } from "../../base/files.ts";
import { ancestorsOf, onDisk, rawEntriesIn, rawEntryAt, type RawPath } from "../../git/raw-paths.ts";

/** What may be deleted below `root`. */
export interface Deletable {
  root: string;
  /** Whether the file's bytes, as they are now, can be had again without it. */
  isSaved(path: RawPath, entry: Stats): boolean;
  /** Folders that a tool makes again, whatever is in them. */
  regenerable: RawPath[];
  /** For a progress line, since no timer fires meanwhile. */
  onFolder?: () => void;
}

/** Twice Node's threads for files, so that none of them waits. */
const FOLDERS_AT_ONCE = 8;

/**
 * Gives `deleteSaved` a head start. The files of regenerable folders need no last look, so they can go on several
 * threads. Whatever fails here is left for it to delete or to report.
 */
export async function deleteRegenerableFirst({ root, regenerable }: Deletable): Promise<void> {
  const limit = pLimit(FOLDERS_AT_ONCE);
  async function empty(folder: RawPath): Promise<void> {
    const inner = await limit(async () => {
      // A link, here or above, leads to what is not the tree's.
      if (![...ancestorsOf(folder), folder].every((path) => rawEntryAt(root, path)?.isDirectory()))
        throw new Error("not a folder");
      const entries = await readdir(onDisk(root, folder), { withFileTypes: true, encoding: "latin1" });
      const files = entries.filter((entry) => !entry.isDirectory());
      await Promise.allSettled(files.map(({ name }) => unlink(onDisk(root, `${folder}/${name}`))));
      return entries.filter((entry) => entry.isDirectory());
    });
    await Promise.allSettled(inner.map(({ name }) => empty(`${folder}/${name}`)));
    await rmdir(onDisk(root, folder));
  }
  await Promise.allSettled(regenerable.map(empty));
}

/** Deletes what may go at or below `path`, or in the whole root for "". True if nothing is left there. */
export function deleteSaved(deletable: Deletable, path: RawPath = ""): boolean {
  const { root } = deletable;
  const regenerable = new Set(deletable.regenerable);

  function visit(path: RawPath, isFolder: boolean, isExpendable: boolean): boolean {
    if (!isFolder) {
      const entry = isExpendable ? undefined : rawEntryAt(root, path);
      if (entry && !deletable.isSaved(path, entry)) return false;
      deleteFile(onDisk(root, path));
      return true;
    }
    deletable.onFolder?.();
    // Go's module cache, for one, is read-only.
    if (((rawEntryAt(root, path)?.mode ?? 0o700) & 0o700) !== 0o700) chmodSync(onDisk(root, path), 0o700);
    for (const entry of rawEntriesIn(root, path))
      visit(path ? `${path}/${entry.name}` : entry.name, entry.isDirectory(), isExpendable || regenerable.has(path));
    return deleteIfEmpty(onDisk(root, path));
  }

  const entry = rawEntryAt(root, path);
  return (
    !entry ||
    visit(
      path,
      entry.isDirectory(),
      ancestorsOf(path).some((folder) => regenerable.has(folder)),
    )
  );
}

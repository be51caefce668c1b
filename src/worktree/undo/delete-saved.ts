// The only code that deletes a tree's files. Each is looked at just before it goes, so a late write is never lost.
import { chmodSync, type Stats } from "node:fs";
import { deleteFile, deleteIfEmpty } from "../../base/files.ts";
import { ancestorsOf, onDisk, rawEntriesIn, rawEntryAt, type RawPath } from "../../git/raw-paths.ts";

/** What may be deleted below `root`. */
export interface Deletable {
  root: string;
  /** Whether the file's bytes, as they are now, can be had again without it. */
  isSaved(path: RawPath, entry: Stats): boolean;
  /** Folders that a tool makes again, whatever is in them. */
  regenerable: RawPath[];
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

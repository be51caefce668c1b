// The only code that deletes a tree's files. Each is looked at just before it goes, so a late write is never lost.
import { chmodSync, type Stats } from "node:fs";
import { runTool } from "../../base/child/tool.ts";
import { deleteFile, deleteIfEmpty } from "../../base/files.ts";
import { ancestorsOf, onDisk, rawEntriesIn, rawEntryAt, type RawPath, toBytes, toRaw } from "../../git/raw-paths.ts";

const DELETERS = 4;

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

/**
 * Gives `deleteSaved` a head start. What regenerable folders hold needs no last look, so several `rm` share it, which
 * takes a fraction of the time of Node's own calls.
 */
export async function emptyRegenerable({ root, regenerable }: Deletable): Promise<void> {
  // A link, at a folder or above it, leads to what is not the tree's.
  const isFolder = (path: RawPath) => rawEntryAt(root, path)?.isDirectory();
  try {
    const paths = regenerable
      .filter((folder) => [...ancestorsOf(folder), folder].every(isFolder))
      .flatMap((folder) => rawEntriesIn(root, folder).map(({ name }) => `${toRaw(root)}/${folder}/${name}`));
    if (paths.length === 0) return;
    const each = String(Math.min(Math.ceil(paths.length / DELETERS), 1000));
    const argv = ["xargs", "-0", "-P", String(DELETERS), "-n", each, "rm", "-rf", "--"];
    await runTool(argv, { input: toBytes(paths), timeoutMs: 0 });
  } catch {
    // What is left, `deleteSaved` deletes or reports.
  }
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

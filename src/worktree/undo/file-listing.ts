// Every file below a folder as it stood at one moment. It tells what has been written since, and so what may be deleted.
import type { Stats } from "node:fs";
import { entryAt } from "../../base/files.ts";
import { ancestorsOf, rawEntriesIn, rawEntryAt, type RawPath } from "../../git/raw-paths.ts";

type Stamp = Pick<Stats, "ino" | "size" | "mtimeMs"> & { ctimeMs: number | undefined };

export class FileListing {
  readonly root: string;
  /** The outermost repositories below the root, however deep. */
  readonly repositories: RawPath[] = [];
  readonly #stamps = new Map<RawPath, Stamp>();
  readonly #skipped: ReadonlySet<RawPath>;
  readonly #onFolder: () => void;

  /**
   * The `skipped` paths are left out, with all that they hold. A root that is not there holds nothing. `onFolder` is for
   * a progress line, since no timer fires meanwhile.
   */
  constructor(root: string, skipped: Iterable<RawPath> = [], onFolder = () => {}) {
    this.#onFolder = onFolder;
    this.root = root;
    this.#skipped = new Set(skipped);
    if (entryAt(root)?.isDirectory()) this.#walk("", false);
  }

  get paths(): RawPath[] {
    return [...this.#stamps.keys()];
  }

  /** The size of all the files, or of those at or below these paths. */
  bytes(within?: RawPath[]): number {
    if (within?.length === 0) return 0;
    const counts = within ? atOrBelow(within) : () => true;
    return [...this.#stamps].reduce((sum, [path, { size }]) => sum + (counts(path) ? size : 0), 0);
  }

  /** These folders, less any that holds a repository, in which somebody may be at work. */
  withoutRepositories(folders: RawPath[]): RawPath[] {
    return folders.filter((folder) => !this.repositories.some(atOrBelow([folder])));
  }

  isUnchanged(path: RawPath, now: Stamp): boolean {
    const was = this.#stamps.get(path);
    if (!was) return false;
    return (
      was.ino === now.ino &&
      was.size === now.size &&
      was.mtimeMs === now.mtimeMs &&
      (was.ctimeMs ?? now.ctimeMs) === now.ctimeMs
    );
  }

  /** The files that have been written, added or deleted since, outside the `ignored` folders. */
  changesSince(ignored: RawPath[] = []): RawPath[] {
    const now = new FileListing(this.root, [...this.#skipped, ...ignored], this.#onFolder);
    const isIgnored = atOrBelow(ignored);
    const written = [...now.#stamps].filter(([path, stamp]) => !this.isUnchanged(path, stamp)).map(([path]) => path);
    return [...written, ...this.paths.filter((path) => !now.#stamps.has(path) && !isIgnored(path))];
  }

  #walk(folder: RawPath, inRepository: boolean): void {
    this.#onFolder();
    const entries = rawEntriesIn(this.root, folder);
    const isRepository = folder !== "" && entries.some(({ name }) => name === ".git");
    if (isRepository && !inRepository) this.repositories.push(folder.slice(0, -1));
    for (const entry of entries) {
      const path = folder + entry.name;
      if (this.#skipped.has(path)) continue;
      if (entry.isDirectory()) this.#walk(`${path}/`, inRepository || isRepository);
      else this.#note(path);
    }
  }

  #note(path: RawPath): void {
    const entry = rawEntryAt(this.root, path);
    if (!entry) return;
    const { ino, size, mtimeMs, ctimeMs, nlink } = entry;
    // Deleting one of a file's hard links changes the ctime of the others.
    this.#stamps.set(path, { ino, size, mtimeMs, ctimeMs: nlink > 1 ? undefined : ctimeMs });
  }
}

function atOrBelow(folders: RawPath[]): (path: RawPath) => boolean {
  const known = new Set(folders);
  return (path) => known.has(path) || ancestorsOf(path).some((folder) => known.has(folder));
}

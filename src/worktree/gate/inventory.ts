// Everything in a tree that git could not bring back from its commits.
import type { FolderTest } from "../regenerable.ts";
import { rawEntriesIn, rawEntryAt, type RawPath, toText } from "./raw-paths.ts";
import { readStatus, type Site, type Status } from "./status.ts";

export interface Inventory extends Status {
  /** Ignored entries that are worth saving: files, links and empty folders. */
  precious: RawPath[];
  /** Submodules and inner repositories. */
  repositories: RawPath[];
}

/** Deep enough for `node_modules/@scope/name` and `.venv/src/name`. A removal looks all the way down. */
const GLANCE_DEPTH = 2;

export async function takeInventory(site: Site, isRegenerable: FolderTest): Promise<Inventory> {
  const status = await readStatus(site);
  const isRepository = (folder: RawPath) => rawEntryAt(site.path, `${folder}/.git`) !== undefined;
  const precious: RawPath[] = [];
  // Git never mentions a `.git` inside a tracked folder, or the files in a submodule that was not checked out.
  const wholeFolders = status.untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  const repositories = [...status.submodules, ...status.trackedFolders, ...wholeFolders].filter(isRepository);
  for (const path of status.submodules) {
    if (!isRepository(path) && rawEntryAt(site.path, path)?.isDirectory() && rawEntriesIn(site.path, path).length > 0)
      status.untracked.push(`${path}/`);
  }

  // A source folder may be called `target`, so a name counts only where nothing is tracked.
  const regenerates = (folder: RawPath) => !status.trackedFolders.has(folder) && isRegenerable(toText(folder));
  const holdsOnlyIgnored = (folder: RawPath) => !status.untracked.some((path) => path.startsWith(`${folder}/`));

  for (const entry of status.ignored) {
    const path = entry.replace(/\/$/, "");
    // Some tools ignore their folder from the inside, and git then lists its contents one by one.
    if (!ancestorsOf(path).some((folder) => regenerates(folder) && holdsOnlyIgnored(folder)))
      visit(path, entry.endsWith("/"));
    else if (entry.endsWith("/")) glance(path, GLANCE_DEPTH - 1);
  }
  return { ...status, precious, repositories: [...new Set(repositories)] };

  function visit(path: RawPath, isFolder: boolean): void {
    if (!isFolder) return void precious.push(path);
    if (regenerates(path)) return glance(path, GLANCE_DEPTH);
    if (isRepository(path)) return void repositories.push(path);
    const entries = rawEntriesIn(site.path, path);
    if (entries.length === 0) precious.push(path);
    for (const entry of entries) visit(`${path}/${entry.name}`, entry.isDirectory());
  }

  function glance(folder: RawPath, depth: number): void {
    if (isRepository(folder)) return void repositories.push(folder);
    if (depth === 0) return;
    for (const entry of rawEntriesIn(site.path, folder)) {
      const leadsFurther = entry.name.startsWith("@") || entry.name === "src";
      if (entry.isDirectory()) glance(`${folder}/${entry.name}`, leadsFurther ? depth - 1 : 0);
    }
  }
}

export function ancestorsOf(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Walks a whole folder, for its size and for every repository in it, however deep. */
export function survey(root: string): { bytes: number; repositories: RawPath[] } {
  const found = { bytes: 0, repositories: [] as RawPath[] };
  const walk = (folder: RawPath, inRepository: boolean) => {
    const entries = rawEntriesIn(root, folder);
    const isRepository = folder !== "" && entries.some(({ name }) => name === ".git");
    if (isRepository && !inRepository) found.repositories.push(folder.slice(0, -1));
    for (const entry of entries) {
      if (entry.isDirectory()) walk(`${folder}${entry.name}/`, inRepository || isRepository);
      else found.bytes += rawEntryAt(root, folder + entry.name)?.size ?? 0;
    }
  };
  walk("", false);
  return found;
}

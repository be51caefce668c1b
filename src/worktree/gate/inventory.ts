// Everything in a tree that git could not bring back from its commits.
import { ancestorsOf, rawEntriesIn, rawEntryAt, type RawPath, toText } from "../../git/raw-paths.ts";
import type { FolderTest } from "../tree/regenerable.ts";
import { readStatus, type InspectedCheckout, type Status } from "./status.ts";

export interface Inventory extends Status {
  /** Ignored entries that are worth saving: files, links and empty folders. */
  precious: RawPath[];
  /** Submodules and inner repositories. */
  repositories: RawPath[];
  /** Ignored folders that a build or an install makes again, and that are not saved. */
  regenerable: RawPath[];
}

/** Deep enough for `node_modules/@scope/name` and `.venv/src/name`. A removal looks all the way down. */
const GLANCE_DEPTH = 2;

export async function takeInventory(checkout: InspectedCheckout, isRegenerable: FolderTest): Promise<Inventory> {
  const status = await readStatus(checkout);
  const isRepository = (folder: RawPath) => rawEntryAt(checkout.path, `${folder}/.git`) !== undefined;
  const precious: RawPath[] = [];
  const regenerable = new Set<RawPath>();
  // Git never mentions a `.git` inside a tracked folder, or the files in a submodule that was not checked out.
  const wholeFolders = status.untracked.filter((path) => path.endsWith("/")).map((path) => path.slice(0, -1));
  const repositories = [...status.submodules, ...status.trackedFolders, ...wholeFolders].filter(isRepository);
  for (const path of status.submodules) {
    if (
      !isRepository(path) &&
      rawEntryAt(checkout.path, path)?.isDirectory() &&
      rawEntriesIn(checkout.path, path).length > 0
    )
      status.untracked.push(`${path}/`);
  }

  // A source folder may be called `target`, so a name counts only where nothing is tracked.
  const regenerates = (folder: RawPath) =>
    !status.trackedFolders.has(folder) && isRegenerable(checkout.path, toText(folder));
  const holdsOnlyIgnored = (folder: RawPath) => !status.untracked.some((path) => path.startsWith(`${folder}/`));

  for (const entry of status.ignored) {
    const path = entry.replace(/\/$/, "");
    // Some tools ignore their folder from the inside, and git then lists its contents one by one.
    const above = ancestorsOf(path).find((folder) => regenerates(folder) && holdsOnlyIgnored(folder));
    if (above) regenerable.add(above);
    if (!above) visit(path, entry.endsWith("/"));
    else if (entry.endsWith("/")) glance(path, GLANCE_DEPTH - 1);
  }
  return { ...status, precious, repositories: [...new Set(repositories)], regenerable: [...regenerable] };

  function visit(path: RawPath, isFolder: boolean): void {
    if (!isFolder) return void precious.push(path);
    if (regenerates(path)) {
      regenerable.add(path);
      return glance(path, GLANCE_DEPTH);
    }
    if (isRepository(path)) return void repositories.push(path);
    const entries = rawEntriesIn(checkout.path, path);
    if (entries.length === 0) precious.push(path);
    for (const entry of entries) visit(`${path}/${entry.name}`, entry.isDirectory());
  }

  function glance(folder: RawPath, depth: number): void {
    if (isRepository(folder)) return void repositories.push(folder);
    if (depth === 0) return;
    for (const entry of rawEntriesIn(checkout.path, folder)) {
      const leadsFurther = entry.name.startsWith("@") || entry.name === "src";
      if (entry.isDirectory()) glance(`${folder}/${entry.name}`, leadsFurther ? depth - 1 : 0);
    }
  }
}

// A submodule's git directory has its URLs, tokens and all, in its config, FETCH_HEAD and reflogs. A confined program
// sees a view in its place: hard links to what git needs in order to read it, and a config without secrets.
import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  utimesSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { entryAt, namesIn, readText, replaceFile } from "../../base/files.ts";
import { digest } from "../../base/text.ts";
import { formatSettings, readConfig } from "../../git/config.ts";
import { gitAlone } from "../../git/repository.ts";
import { type TreePaths, workFolder } from "../paths.ts";
import { listRuns, sealedInAll } from "../runs.ts";
import { carriedSettings } from "../secrets/git-settings.ts";
import { everythingIn, stampFiles } from "./stamps.ts";

/** Objects come first, so that no ref is seen before its commit. */
const LINKED = ["objects", "info", "shallow", "packed-refs", "refs", "reftable", "index", "HEAD"];
const CONFIGS = ["config", "config.worktree"];
const LAYOUT_KEYS = /^(core\.(repositoryformatversion|bare|worktree)|extensions\..+)$/;

export const viewOf = (adminDir: string, original: string) => join(workFolder(adminDir), "views", digest(original));

/**
 * The admin folder's `modules`, and the `.git` folder of each submodule that has its own. The host reads only those
 * that no running program can write, and follows no link that an earlier one left.
 */
export function submoduleStores({ adminDir, path }: TreePaths, submodules: string[]): string[] {
  const isPlain = (folder: string) =>
    entryAt(join(path, folder))?.isDirectory() && realpathSync(join(path, folder)) === join(realpathSync(path), folder);
  const embedded = sealedInAll([{ sealed: submodules }, ...listRuns(adminDir)]).map((it) => join(it, ".git"));
  return [join(adminDir, "modules"), ...embedded.filter(isPlain).map((folder) => join(path, folder))];
}

/** Git replaces HEAD, the index and the config by renaming, which shows in their folder's times. */
export function stampOfSubmodules(tree: TreePaths, submodules: string[]): string {
  return stampFiles(submoduleStores(tree, submodules).flatMap(gitDirsIn));
}

/** Needs the isolation lock. */
export async function refreshViews(tree: TreePaths, submodules: string[]): Promise<void> {
  for (const store of submoduleStores(tree, submodules)) {
    const view = viewOf(tree.adminDir, store);
    mkdirSync(view, { recursive: true });
    const current = new Set<string>();
    for (const gitDir of gitDirsIn(store))
      for (const file of await mirror(gitDir, join(view, relative(store, gitDir)))) current.add(file);
    for (const { path, entry } of everythingIn(view)) if (entry.isFile() && !current.has(path)) rmSync(path);
  }
}

/** A submodule's name may hold slashes, and it may have submodules of its own. */
function gitDirsIn(folder: string): string[] {
  if (!entryAt(folder)?.isDirectory()) return [];
  if (entryAt(join(folder, "HEAD"))?.isFile()) return [folder, ...gitDirsIn(join(folder, "modules"))];
  return namesIn(folder).flatMap((name) => gitDirsIn(join(folder, name)));
}

/** Returns the files that belong in the view. */
async function mirror(gitDir: string, view: string): Promise<string[]> {
  for (const name of ["objects", "refs"]) mkdirSync(join(view, name), { recursive: true });
  const configs = CONFIGS.filter((name) => entryAt(join(gitDir, name))?.isFile());
  for (const name of configs) {
    const settings = await readConfig(gitAlone, ".", "--file", join(gitDir, name));
    const text = formatSettings([...settings.filter(([key]) => LAYOUT_KEYS.test(key)), ...carriedSettings(settings)]);
    if (readText(join(view, name)) !== text) replaceFile(join(view, name), text, { flush: false });
  }
  const lfs = entryAt(join(gitDir, "lfs"))?.isDirectory() ? ["lfs/objects"] : [];
  const files = [...lfs, ...namesIn(gitDir).filter((name) => name.startsWith("sharedindex.")), ...LINKED]
    .flatMap((name) => [join(gitDir, name), ...everythingIn(join(gitDir, name)).map(({ path }) => path)])
    .filter((path) => !basename(path).endsWith(".lock"))
    .flatMap((path) => {
      const stats = entryAt(path);
      return stats?.isFile() ? [follow(path, stats, join(view, relative(gitDir, path)))] : [];
    });
  return [...files, ...configs.map((name) => join(view, name))];
}

function follow(original: string, stats: Stats, copy: string): string {
  if (lstatSync(copy, { throwIfNoEntry: false })?.ino === stats.ino) return copy;
  const draft = `${copy}.lock`;
  mkdirSync(dirname(copy), { recursive: true });
  rmSync(draft, { force: true });
  try {
    linkSync(original, draft);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return copy;
    // Another file system, or one without hard links.
    copyFileSync(original, draft);
    utimesSync(draft, stats.atime, stats.mtime);
  }
  renameSync(draft, copy);
  return copy;
}

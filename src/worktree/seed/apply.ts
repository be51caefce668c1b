// Puts a seed plan into a tree. It never replaces anything, and never writes through a link that the tree holds.
import {
  appendFileSync,
  constants,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import * as v from "valibot";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt, readText } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { type Context, withRepositoryLock } from "../context.ts";
import type { Tree } from "../trees.ts";
import { INCLUDE_FILE, LINK_FILE } from "./manifest.ts";
import { confinedPath, type SeedPlan } from "./plan.ts";

const SEEDS_FILE = "rimz-seeds.json";

export const seedsFormat = recordFormat(
  "seed record",
  1,
  v.object({ source: v.string(), copies: v.array(v.string()), links: v.array(v.string()) }),
);

/** What was seeded into the tree. With no readable record nothing counts as a seed, so a removal saves it all. */
export function readSeeds({ adminDir, marker }: Tree): SeedPlan {
  const none = { source: marker.repo_root, copies: [], links: [] };
  try {
    return seedsFormat.read(join(adminDir, SEEDS_FILE)) ?? none;
  } catch {
    return none;
  }
}

/** A seed copy bigger than this counts as changed, without being read. */
const LARGEST_COMPARISON = 256 * 2 ** 20;

/** Whether the main checkout still has the very file that the tree was seeded with. */
export function sameAsSource({ source }: SeedPlan, tree: Tree, path: string): boolean {
  const [copy, original] = [join(tree.path, path), confinedPath(source, path)];
  const [a, b] = [entryAt(copy), original ? entryAt(original) : undefined];
  if (
    !original ||
    !a?.isFile() ||
    !b?.isFile() ||
    a.size !== b.size ||
    a.mode !== b.mode ||
    a.size > LARGEST_COMPARISON
  )
    return false;
  return readFileSync(copy).equals(readFileSync(original));
}

/** Seeds the tree, and returns everything that it now holds from the plan. */
export async function applySeeds(
  { repo, reporter }: Context,
  tree: Tree,
  { source, copies, links }: SeedPlan,
): Promise<SeedPlan> {
  const earlier = readSeeds(tree);
  if (copies.length + links.length === 0) return earlier;
  reporter.step(`seeding ${tree.name}`);
  const makeRoom = roomMaker(source, tree.path);

  const linked = links.filter((path) => {
    if (makeRoom(path)) return true;
    if (!earlier.links.includes(path)) reporter.warn(`${LINK_FILE}: the checkout has its own \`${path}\`; not linked`);
    return false;
  });
  await excludeFromGit(repo, linked);
  for (const path of linked) symlinkSync(join(source, path), join(tree.path, path));

  // Links go last, so that one can point at a file that was itself copied.
  const entries = copies.map((path) => ({ path, isLink: entryAt(join(source, path))?.isSymbolicLink() ?? false }));
  const copied = entries
    .sort((a, b) => Number(a.isLink) - Number(b.isLink))
    .filter(({ path, isLink }) => {
      const problem = makeRoom(path) ? copy(source, tree.path, path, isLink) : "taken";
      if (problem && problem !== "taken") reporter.warn(`${INCLUDE_FILE}: \`${path}\` ${problem}; skipped`);
      return !problem;
    });

  const seeds = {
    source,
    copies: [...new Set([...earlier.copies, ...copied.map(({ path }) => path)])],
    links: [...new Set([...earlier.links, ...linked])],
  };
  seedsFormat.write(join(tree.adminDir, SEEDS_FILE), seeds, { durable: false });
  return seeds;
}

/** Adds paths from the root to the repository's one `info/exclude`, each once. */
export function excludeFromGit(repo: Repository, paths: string[]): Promise<void> {
  return addExcludePatterns(
    repo,
    paths.map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`),
  );
}

export async function addExcludePatterns(repo: Repository, patterns: string[]): Promise<void> {
  if (patterns.length === 0) return;
  const file = join(repo.commonDir, "info/exclude");
  await withRepositoryLock(repo, () => {
    const text = readText(file) ?? "";
    const present = new Set(text.split(/\r?\n/));
    const added = [...new Set(patterns)].filter((pattern) => !present.has(pattern));
    if (added.length === 0) return;
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${added.join("\n")}\n`);
  });
}

/** Returns why the entry could not be copied, if it could not. */
function copy(source: string, root: string, path: string, isLink: boolean): string | undefined {
  const from = isLink ? confinedPath(source, path) : join(source, path);
  if (!from) return "is a link that leads outside the repository, or nowhere";
  const to = join(root, path);
  try {
    const target = isLink ? readlinkSync(join(source, path)) : undefined;
    const twin = target && !isAbsolute(target) && resolve(dirname(to), target);
    if (twin && isInside(root, twin) && entryAt(twin)) symlinkSync(target, to);
    else if (statSync(from).isFile()) copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    else return "is not a regular file";
    return undefined;
  } catch (error) {
    if (hasCode(error, "EACCES", "EPERM", "ENOENT")) return `cannot be read (${messageOf(error)})`;
    throw error;
  }
}

/** Makes the folders above a path, with their modes, and tells whether the path itself is free. */
function roomMaker(source: string, root: string): (path: string) => boolean {
  const folders = new Map([[".", true]]);
  const makeFolder = (folder: string): boolean => {
    if (!folders.has(folder)) {
      const usable = makeFolder(dirname(folder));
      const entry = usable ? entryAt(join(root, folder)) : undefined;
      if (usable && !entry) mkdirSync(join(root, folder), (entryAt(join(source, folder))?.mode ?? 0o777) | 0o700);
      folders.set(folder, usable && (entry?.isDirectory() ?? true));
    }
    return folders.get(folder) === true;
  };
  return (path) => makeFolder(dirname(path)) && !entryAt(join(root, path));
}

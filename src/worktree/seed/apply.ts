// Puts a seed plan into a tree. It never replaces anything, and never writes through a link that the tree holds.
import { cpSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as v from "valibot";
import { entryAt } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { recordFormat } from "../../base/records.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { toRaw } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import { holdsForeignCode } from "../../git/trust.ts";
import { shelvedHooksFolder } from "../../sandbox/paths.ts";
import type { Context } from "../tree/context.ts";
import { excludeForTree, ignoreRules, patternFor } from "../tree/excludes.ts";
import type { Tree } from "../tree/trees.ts";
import { copyAll, isLinkAt, targetInTree } from "./copy.ts";
import { digestOf } from "./digest.ts";
import { isGitHook } from "./git-hooks.ts";
import { confinedPath, INCLUDE_FILE, LINK_FILE } from "./manifest.ts";
import type { SeedPlan } from "./plan.ts";

export const SEEDS_FILE = "rimz-seeds.json";

export const seedsFormat = recordFormat(
  "seed record",
  1,
  v.object({
    source: v.string(),
    copies: v.array(v.string()),
    links: v.array(v.string()),
    hooks: v.optional(v.array(v.string())),
    /** Of each copy as it was made, which tells an edited one from an outdated one. */
    digests: v.optional(v.record(v.string(), v.nullable(v.string()))),
  }),
);

/** What was seeded into the tree. With no readable record nothing counts as a seed, so a removal saves it all. */
export function readSeeds({ adminDir, marker }: Tree): SeedPlan & { digests?: Record<string, string | null> } {
  return seedsFormat.tryRead(join(adminDir, SEEDS_FILE)) ?? { source: marker.repo_root, copies: [], links: [] };
}

/** A seed copy bigger than this counts as changed, without being read. */
const LARGEST_COMPARISON = 256 * 2 ** 20;

/** Whether the main checkout still has the very file that the tree was seeded with. */
export function sameAsSource({ source }: SeedPlan, tree: Tree, path: string): boolean {
  if ([source, tree.path].every((root) => isLinkAt(root, path)))
    return readlinkSync(join(tree.path, path)) === targetInTree(source, path);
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
  { source, copies, links, hooks = [] }: SeedPlan,
): Promise<SeedPlan> {
  const earlier = readSeeds(tree);
  if (copies.length + links.length + hooks.length === 0) return earlier;
  reporter.step(`seeding ${tree.name}`);
  const makeRoom = roomMaker(source, tree.path);

  const linked = links.filter((path) => {
    if (makeRoom(path)) return true;
    if (!earlier.links.includes(path)) reporter.warn(`${LINK_FILE}: the checkout has its own \`${path}\`; not linked`);
    return false;
  });
  await hideLinks(repo, tree, source, linked);
  for (const path of linked) symlinkSync(join(source, path), join(tree.path, path));

  const free = copies.filter(makeRoom);
  const exposed = new Set(await hideSeeds(repo, tree, source, free));
  const skip = (label: string) => (path: string, problem: string) =>
    reporter.warn(`${label}: \`${path}\` ${problem}; skipped`);
  for (const path of exposed) skip(INCLUDE_FILE)(path, "could be committed, since the tree's .gitignore asks for it");
  const hidden = free.filter((path) => !exposed.has(path));
  const copied = copyAll(source, tree.path, hidden, skip(INCLUDE_FILE));

  // These are hidden afterwards, since they tend to bring their own .gitignore.
  const copiedHooks = copyAll(source, tree.path, hooks.filter(makeRoom), skip("core.hooksPath"));
  for (const path of await hideSeeds(repo, tree, source, copiedHooks)) rmSync(join(tree.path, path));

  const seeds = {
    source,
    copies: [...new Set([...earlier.copies, ...copied])],
    links: [...new Set([...earlier.links, ...linked])],
    hooks: [...new Set([...(earlier.hooks ?? []), ...copiedHooks])],
    digests: {
      ...earlier.digests,
      ...Object.fromEntries([...copied, ...copiedHooks].map((path) => [path, digestOf(join(tree.path, path))])),
    },
  };
  seedsFormat.write(join(tree.adminDir, SEEDS_FILE), seeds, { durable: false });
  if (holdsForeignCode(tree.adminDir)) shelveHooks(tree);
  return seeds;
}

/**
 * For a tree that is about to hold foreign code, which the copied hooks would run on the host at the user's next commit.
 * They move to where only a confined git finds them.
 */
export function shelveHooks(tree: Tree): void {
  const { hooks = [], ...seeds } = readSeeds(tree);
  const present = hooks.filter((path) => entryAt(join(tree.path, path)));
  const [folder] = present.filter(isGitHook).map(dirname).sort();
  if (!folder) return;
  for (const path of present.filter((path) => isInside(folder, path))) {
    const shelved = join(shelvedHooksFolder(tree.adminDir), relative(folder, path));
    rmSync(shelved, { force: true });
    cpSync(join(tree.path, path), shelved, { verbatimSymlinks: true, recursive: true });
    rmSync(join(tree.path, path), { recursive: true });
  }
  seedsFormat.write(join(tree.adminDir, SEEDS_FILE), seeds);
}

/**
 * Has git ignore in the tree each seed that it ignores in the source, where the tree's own rules differ. Returns those
 * that the tree's rules expose all the same.
 */
export async function hideSeeds(repo: Repository, tree: Tree, source: string, paths: string[]): Promise<string[]> {
  const select = async (git: Git | undefined, among: string[], ignored: boolean) => {
    const rules = git ? await ignoreRules(git, among.map(toRaw)) : [];
    return among.filter((_, index) => Boolean(rules[index]) === ignored);
  };
  const exposed = await select(CheckoutGit.at(source), await select(tree.git, paths, false), true);
  await excludeForTree(repo, tree, "seeds", exposed.map(patternFor));
  return select(tree.git, exposed, false);
}

/** A pattern that ends in a slash matches no link, so the second one spares the real folder in other checkouts. */
async function hideLinks(repo: Repository, tree: Tree, source: string, links: string[]): Promise<void> {
  const git = CheckoutGit.at(source);
  const rules = git ? await ignoreRules(git, links.map(toRaw)) : [];
  const patterns = links.map(patternFor).flatMap((link, index) => (rules[index] ? [link] : [link, `!${link}/`]));
  await excludeForTree(repo, tree, "seeds", patterns);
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

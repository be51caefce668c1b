// Recognises a seed in git's objects or in a tree's files: by its path, or under another name by its bytes. Ignore rules
// play no part, since an agent can rewrite them.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { commitOf } from "../../git/queries.ts";
import { ancestorsOf } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import { mainHead } from "../../git/try-record.ts";
import { readSeeds } from "../seed/apply.ts";
import { isEnvFile } from "../seed/env-files.ts";
import { confinedPath } from "../seed/manifest.ts";
import { planSeeds } from "../seed/plan.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

/** A file or a blob. A file's `id` is left out where no seed has the same size. */
interface Entry {
  path: string;
  id?: string | undefined;
}

/** Shorter files, such as `{}`, are equal by chance, and longer ones hold no keys. */
const COMPARED_BYTES = { least: 8, most: 16 * 2 ** 20 };
const TEMPLATE = /[._-](example|sample|template|dist)(\.env)?$/;
const ADDITIONS = ["-r", "-z", "--raw", "--no-renames", "--diff-filter=d"];

export type SeedOrigin = Awaited<ReturnType<typeof readSeedOrigin>>;

/** What is the same for every tree, and takes a walk through the checkout that seeds come from. */
export async function readSeedOrigin(context: Context) {
  const { source, ...plan } = await planSeeds({ ...context, reporter: silent });
  const git = CheckoutGit.at(source);
  return { source, plan, sourceHead: git && (await commitOf({ git }, mainHead(context.repo))) };
}

/**
 * Seeds are what `tree` was given, what a new tree would be given, the env files of the checkout that those come from,
 * and any `secrets` that the caller knows of. What `base` or that checkout's last commit holds is public, and so no seed.
 */
export async function openSeedFinder(
  context: Context,
  tree: Tree | undefined,
  base: string,
  secrets: string[] = [],
  origin?: SeedOrigin,
) {
  const { git } = context.repo;
  const { source, plan, sourceHead } = origin ?? (await readSeedOrigin(context));
  const given = tree ? readSeeds(tree) : plan;
  const copies = new Set([...plan.copies, ...given.copies]);
  const links = new Set([...plan.links, ...given.links]);
  const published = [...new Set([base, sourceHead ?? base])];

  const hash = base.length === 64 ? "sha256" : "sha1";
  const originals = new Map<number, string[]>();
  for (const file of [...copies, ...links].flatMap((path) => confinedPath(source, path) ?? [])) {
    const size = comparedSize(file);
    if (size) originals.set(size, [...(originals.get(size) ?? []), file]);
  }
  const idsBySize = new Map<number, (string | undefined)[]>();
  const isSeedContent = (size: number, id: string | undefined) => {
    if (!idsBySize.has(size)) idsBySize.set(size, originals.get(size)?.map((file) => blobId(hash, file)) ?? []);
    return id !== undefined && idsBySize.get(size)?.includes(id);
  };

  function isSeedPath(path: string): boolean {
    if (copies.has(path) || links.has(path) || secrets.includes(path)) return true;
    const isLinked = ancestorsOf(path).some((folder) => given.links.includes(folder));
    return (isLinked || (isEnvFile(path) && !TEMPLATE.test(path))) && entryAt(join(source, path)) !== undefined;
  }

  async function pick(entries: (Entry & { size: number })[]): Promise<string[]> {
    const byPath = entries.filter(({ path }) => isSeedPath(path));
    const byContent = entries.filter(({ size, id }) => isSeedContent(size, id));
    if (byPath.length + byContent.length === 0) return [];
    const known = (await Promise.all(published.map((commit) => listFiles(git, commit)))).flat();
    const [paths, ids] = [new Set(known.map(({ path }) => path)), new Set(known.map(({ id }) => id))];
    const seeds = [...byPath.filter(({ path }) => !paths.has(path)), ...byContent.filter(({ id }) => !ids.has(id))];
    return [...new Set(seeds.map(({ path }) => path))];
  }

  async function pickBlobs(rawDiff: string[]): Promise<string[]> {
    // Each change is two fields. The first ends with the new id and a status, in a merge too.
    const blobs = rawDiff.flatMap((path, at) => (at % 2 ? { path, id: rawDiff[at - 1]?.split(" ").at(-2) } : []));
    const input = blobs.map(({ id }) => `${id}\n`).join("");
    const sizes =
      originals.size > 0 ? (await git.text(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n") : [];
    return pick(blobs.map((blob, at) => ({ ...blob, size: Number(sizes[at]) })));
  }

  return {
    /** In any commit that `head` has and neither the base nor `landed` has, even if a later one deletes it. */
    async inHistory(head: string, landed = base) {
      const input = await git.bytes(["rev-list", head, "--not", landed, ...published, "--"]);
      const args = ["diff-tree", "--stdin", "--root", "-c", "--no-commit-id", ...ADDITIONS];
      return pickBlobs(await git.fields(args, { input }));
    },
    /** In what a commit or a tree object adds to the base. */
    inSnapshot: async (treeish: string) =>
      pickBlobs(await git.fields(["diff-tree", ...ADDITIONS, base, treeish, "--"])),
    /** In what this checkout's index adds to the base. */
    inIndex: async (own: Git) => pickBlobs(await own.fields(["diff-index", "--cached", ...ADDITIONS, base, "--"])),
    inFiles: (root: string, paths: string[]) =>
      pick(
        paths.map((path) => {
          const size = comparedSize(join(root, path)) ?? 0;
          return { path, size, id: originals.has(size) ? blobId(hash, join(root, path)) : undefined };
        }),
      ),
  };
}

function comparedSize(file: string): number | undefined {
  const entry = entryAt(file);
  const { least, most } = COMPARED_BYTES;
  return entry?.isFile() && entry.size >= least && entry.size <= most ? entry.size : undefined;
}

/** Undefined for a file that cannot be read, and so was neither copied nor committed. */
function blobId(hash: string, file: string): string | undefined {
  try {
    const bytes = readFileSync(file);
    return createHash(hash).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  } catch {
    return undefined;
  }
}

async function listFiles(git: Git, commit: string): Promise<Entry[]> {
  const lines = await git.fields(["ls-tree", "-r", "-z", "--full-tree", commit]);
  return lines.map((line) => ({ id: line.split(/[ \t]/)[2], path: line.slice(line.indexOf("\t") + 1) }));
}

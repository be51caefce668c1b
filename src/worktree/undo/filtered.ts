// A clean filter can hide part of a file from git, such as a notebook's output.
import { readFileSync } from "node:fs";
import { entryAt, scratchFolder } from "../../base/files.ts";
import { fromBytes, onDisk, rawEntryAt, type RawPath, toBytes } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import type { Tree } from "../tree/trees.ts";

/** LFS stores all of a file. */
const UNFILTERED = ["!filter", "-filter", "filter=lfs"].map((attribute) => `:(exclude,attr:${attribute})`);

export async function filterablePaths(git: Git): Promise<RawPath[]> {
  return fromBytes(await git.bytes(["ls-files", "-z", "--", ...UNFILTERED]));
}

/** The tracked files that pass through a filter, and that a checkout would not bring back as they are. */
export async function filteredFiles({ path: root, git }: Tree): Promise<RawPath[]> {
  if (!entryAt(root)) return [];
  const paths = (await filterablePaths(git)).filter((path) => rawEntryAt(root, path)?.isFile());
  if (paths.length === 0) return [];
  using scratch = scratchFolder();
  // A file that git fails to write differs.
  await git.run(["checkout-index", `--prefix=${scratch.path}/`, "-z", "--stdin"], { input: toBytes(paths) });
  return paths.filter((path) => !isSame(onDisk(root, path), onDisk(scratch.path, path)));
}

function isSame(file: Buffer, other: Buffer): boolean {
  try {
    return readFileSync(file).equals(readFileSync(other));
  } catch {
    return false;
  }
}

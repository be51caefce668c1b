// What a git that was killed while it changed a checkout leaves behind: locks, and files ahead of the index.
import { readFileSync, readlinkSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { processTable } from "../../base/process-table.ts";
import { gitBytes, git, OWN_GIT_TAG, runGit } from "../../git/run.ts";
import { fromBytes, onDisk, rawEntryAt, type RawPath, toText } from "../gate/raw-paths.ts";
import { gitDirOf } from "../trees.ts";

interface Site {
  checkout: string;
  ref: string | null;
  from: string;
}

const PATIENCE_MS = 30_000;

/** The killed merge's git may have outlived it and still be at work. Once no git is, any lock there is stale. */
export async function awaitStrayGit({ checkout, ref }: Site): Promise<void> {
  if (!gitDirOf(checkout)) return;
  const gitsHere = () =>
    [...processTable.workingDirectories()]
      .filter(([pid, directory]) => directory === checkout && processTable.one(pid)?.name === "git")
      .map(([pid]) => pid);
  const isOurs = (pid: number) => processTable.withVariable(OWN_GIT_TAG).includes(pid);
  for (const deadline = Date.now() + PATIENCE_MS; gitsHere().some(isOurs) && Date.now() < deadline;) await delay(50);

  const locked = ["index", "HEAD", "ORIG_HEAD", ...(ref ? [ref] : [])];
  const paths = await Promise.all(locked.map((name) => git(checkout, ["rev-parse", "--git-path", name])));
  if (gitsHere().length > 0) return;
  for (const path of paths) rmSync(`${resolve(checkout, path)}.lock`, { force: true });
}

/**
 * Deletes the files that git had written, wholly or in part, so that it will write them again. A file goes only if all
 * of its bytes are in the commit `to`: one that somebody has edited since stays, and git then refuses to go on.
 */
export async function clearHalfWritten({ checkout, from }: Site, to: string): Promise<void> {
  const list = async (...args: string[]) => fromBytes(await gitBytes(checkout, args));
  const changed = new Set(await list("diff-tree", "-r", "-z", "--name-only", from, to));
  const notInIndex = new Set(await list("diff-index", "--cached", "-z", "--name-only", to, "--"));
  for (const path of await list("ls-files", "-z", "--modified", "--others")) {
    if (changed.has(path) && notInIndex.has(path) && (await isPartOf(checkout, to, path)))
      rmSync(onDisk(checkout, path));
  }
}

async function isPartOf(checkout: string, commit: string, path: RawPath): Promise<boolean> {
  const entry = rawEntryAt(checkout, path);
  if (!entry || entry.isDirectory()) return false;
  const { status, stdout } = await runGit(checkout, ["cat-file", "--filters", `${commit}:${toText(path)}`]);
  const file = onDisk(checkout, path);
  const written = entry.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  return status === 0 && stdout.subarray(0, written.length).equals(written);
}

// What a git that failed or was killed while it changed a checkout leaves behind: locks, and files ahead of the index.
import { readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { deleteFile, entryAt } from "../../base/files.ts";
import { processTable } from "../../base/process-table/index.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { OWN_GIT_TAG } from "../../git/environment.ts";
import {
  deleteEmptyParents,
  fromBytes,
  onDisk,
  rawEntryAt,
  type RawPath,
  toBytes,
  toText,
} from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";

/** A checkout that was on its way from one commit to another. */
export interface Passage {
  checkout: string;
  git: CheckoutGit;
  ref: string | null;
  from: string;
  to: string;
  /** When it set out. Nothing older can be its doing. */
  sinceMs: number;
}

const PATIENCE_MS = 30_000;

/** The killed merge's git may have outlived it and still be at work. Once no git is, any lock that it took is stale. */
export async function clearStaleLocks(
  { commonDir }: Repository,
  { checkout, git, ref, sinceMs }: Passage,
  onFound: () => void,
): Promise<void> {
  const gitsHere = () =>
    [...processTable.workingDirectories()]
      .filter(([pid, directory]) => directory === checkout && processTable.one(pid)?.name === "git")
      .map(([pid]) => pid);
  const isOurs = (pid: number) => processTable.withVariable(OWN_GIT_TAG).includes(pid);
  for (const deadline = Date.now() + PATIENCE_MS; gitsHere().some(isOurs) && Date.now() < deadline;) await delay(50);

  const own = ["index", "HEAD", "ORIG_HEAD", "reftable/tables.list"].map((name) => join(git.adminDir, name));
  const shared = ["reftable/tables.list", ...(ref ? [ref] : [])].map((name) => join(commonDir, name));
  const locks = [...own, ...shared].map((path) => `${path}.lock`);
  // All checkouts share the lock of a reftable, which its owner keeps open.
  const open = new Set(processTable.filesBeingWritten().map(({ path }) => path));
  const stale = locks.filter((lock) => (entryAt(lock)?.ctimeMs ?? 0) >= sinceMs && !open.has(lock));
  if (stale.length === 0 || gitsHere().length > 0) return;
  onFound();
  for (const lock of stale) rmSync(lock, { force: true });
}

/**
 * Puts the index and the files back at `from`. A file is replaced only if all of its bytes are in one of the two
 * commits, so one that somebody has edited since stays as it is. A file that is cut short or missing may be such an edit
 * too, so unless git is known to have begun, nothing is touched without a sign of that.
 */
export async function takeBack(passage: Passage, { hasBegun = true } = {}): Promise<void> {
  const { checkout, git, from, to } = passage;
  const changed = new Set(fromBytes(await git.bytes(["diff-tree", "-r", "-z", "--name-only", from, to])));
  const list = async (...args: string[]) => fromBytes(await git.bytes(args)).filter((path) => changed.has(path));
  const stagedAgainst = (commit: string) => list("diff-index", "--cached", "-z", "--name-only", commit, "--");

  // The files go first, which on a full disk makes room for the index.
  const unlikeTarget = new Set(await stagedAgainst(to));
  const advanced = (await stagedAgainst(from)).filter((path) => !unlikeTarget.has(path));
  const written = new Map<RawPath, Writing>();
  for (const path of new Set([...advanced, ...(await list("ls-files", "-z", "--modified", "--others"))])) {
    const writing = await writingOf(passage, path);
    if (writing) written.set(path, writing);
  }
  const isUsersMerge = ["SQUASH_MSG", "MERGE_HEAD"].some(
    (name) => (entryAt(join(git.adminDir, name))?.ctimeMs ?? 0) >= passage.sinceMs,
  );
  if (isUsersMerge || !(hasBegun || advanced.length > 0 || [...written.values()].includes("finished"))) return;

  for (const path of written.keys()) {
    deleteFile(onDisk(checkout, path));
    deleteEmptyParents(checkout, path);
  }

  if (advanced.length > 0) {
    const args = ["reset", "--quiet", from, "--pathspec-from-file=-", "--pathspec-file-nul"];
    await git.text(args, { input: toBytes(advanced), env: { GIT_LITERAL_PATHSPECS: "1" } });
  }
  const missing = await list("ls-files", "-z", "--deleted");
  if (missing.length > 0) await git.text(["checkout-index", "--index", "-z", "--stdin"], { input: toBytes(missing) });
}

type Writing = "finished" | "begun";

/** How far git got with a file, if what is there can be its doing. */
async function writingOf({ checkout, git, from, to, sinceMs }: Passage, path: RawPath): Promise<Writing | undefined> {
  const entry = rawEntryAt(checkout, path);
  if (!entry || entry.isDirectory() || entry.ctimeMs < sinceMs) return undefined;
  const file = onDisk(checkout, path);
  const written = entry.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  // An earlier attempt to take it back may have been cut short too.
  for (const commit of [to, from]) {
    const { status, stdout } = await git.run(["cat-file", "--filters", `${commit}:${toText(path)}`]);
    if (status === 0 && stdout.subarray(0, written.length).equals(written))
      return commit === to && stdout.length === written.length ? "finished" : "begun";
  }
  return undefined;
}

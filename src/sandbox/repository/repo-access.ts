// Reading and moving a repository, be it the real or the private one.
import { digest } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { privateGitDir, PUBLISHED, type TreePaths } from "../paths.ts";
import type { BranchState } from "./sync-state.ts";

export type RunGit = (args: string[], input?: string | Buffer) => Promise<Buffer>;

/** Each line of `ls-files --stage`, a character for each byte, since a path need not be valid UTF-8. */
export type Index = string[];

export interface Snapshot {
  refs: Map<string, string>;
  /** Undefined on a branch with no commit yet. */
  head: { commit: string; branch: string | null } | undefined;
  index: Index;
}

export const SHARED_REFS = ["refs/heads", "refs/remotes", "refs/tags"];

/** Only ends a hang, such as on a named pipe that was put in a file's place. */
const PATIENCE_MS = 300_000;

export function realGit(tree: TreePaths): RunGit {
  const git = CheckoutGit.of(tree);
  return (args, input) => git.bytes(args, { input });
}

/**
 * For reading only: a write could follow a link that the agent laid. The config there is read-only inside, and naming
 * the common dir keeps a `commondir` file from bringing in another.
 */
export function privateGit({ adminDir }: TreePaths): RunGit {
  const folder = privateGitDir(adminDir);
  const env = { GIT_COMMON_DIR: folder, GIT_GRAFT_FILE: "/dev/null/none" };
  const git = CheckoutGit.foreign({ path: folder, adminDir: folder });
  return (args, input) => git.bytes(args, { input, env, timeoutMs: PATIENCE_MS });
}

export async function takeSnapshot(git: RunGit, refPatterns: string[]): Promise<Snapshot> {
  const [refs, head, index] = await Promise.all([
    git(["for-each-ref", "--format=%(refname) %(objectname)", ...refPatterns]),
    git(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"]).catch(() => undefined),
    readIndex(git),
  ]);
  const [commit, name = ""] = head ? linesOf(head) : [];
  return {
    refs: new Map(linesOf(refs).map((line) => [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1)])),
    head: commit ? { commit, branch: name.startsWith("refs/heads/") ? name : null } : undefined,
    index,
  };
}

export async function readIndex(git: RunGit): Promise<Index> {
  return (await git(["ls-files", "--stage", "-z"])).toString("latin1").split("\0").slice(0, -1);
}

export const linesOf = (output: Buffer) => output.toString().split("\n").filter(Boolean);

export const indexDigest = (index: Index) => digest(index.join("\0"));

export const isSubmodule = (entry: string) => entry.startsWith("160000");
export const pathOf = (entry: string) => entry.slice(entry.indexOf("\t") + 1);

export function sameBranchState(a: BranchState, b: BranchState): boolean {
  return a.branch === b.branch && a.tip === b.tip && a.detached === b.detached;
}

/** Moves the branch and HEAD, and fails if somebody else has moved the branch since `from` was seen. */
export async function moveTo(git: RunGit, from: Snapshot, { branch, tip, detached }: BranchState): Promise<void> {
  const update = (...args: string[]) => git(["update-ref", "--no-deref", "-m", PUBLISHED, ...args]);
  if (branch && tip && from.refs.get(branch) !== tip) await update(branch, tip, from.refs.get(branch) ?? "");
  if (detached) await update("HEAD", detached);
  else if (branch && from.head?.branch !== branch) await git(["symbolic-ref", "HEAD", branch]);
}

/** Touches only the paths that differ, so the rest keep their cached file times. Git itself refuses a bad path. */
export async function changeIndex(git: RunGit, from: Index, to: Index): Promise<void> {
  const [before, after] = [new Set(from), new Set(to)];
  const changed = [...from.filter((entry) => !after.has(entry)), ...to.filter((entry) => !before.has(entry))];
  if (changed.length === 0) return;
  const paths = new Set(changed.map(pathOf));
  const lines = [
    ...changed.map((entry) => entry.replace(/^\d+ (\w+) \d/, "0 $1 0")),
    ...to.filter((entry) => paths.has(pathOf(entry))),
  ];
  await git(["update-index", "-z", "--index-info"], Buffer.from(`${lines.join("\0")}\0`, "latin1"));
  await git(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"]);
}

/** Sets refs, and deletes those mapped to undefined. Deletions go first, since `a` may stand in the way of `a/b`. */
export async function changeRefs(git: RunGit, changes: Map<string, string | undefined>): Promise<void> {
  const deletions = [...changes].filter(([, id]) => !id).map(([ref]) => `delete ${ref}\0\0`);
  const updates = [...changes].filter(([, id]) => id).map(([ref, id]) => `update ${ref}\0${id}\0\0`);
  for (const commands of [deletions, updates])
    if (commands.length > 0) await git(["update-ref", "--no-deref", "-z", "--stdin"], commands.join(""));
}

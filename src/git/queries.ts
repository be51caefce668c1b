import type { Repository } from "./repository.ts";
import { git, gitFields, runGit } from "./run.ts";

type Shared = Pick<Repository, "root">;

export interface Checkout {
  path: string;
  /** Null before the first commit. */
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** The reason given to `git worktree lock`, which may be empty. */
  locked: string | undefined;
}

/** Every checkout that git knows, marked or not. The first is the main one. */
export async function listCheckouts(repo: Shared): Promise<Checkout[]> {
  const fields = await gitFields(repo.root, ["worktree", "list", "--porcelain", "-z"]);
  const checkouts: Checkout[] = [];
  for (const field of fields) {
    const [label, value = ""] = field.split(/ (.*)/s);
    if (label === "worktree") checkouts.push({ path: value, head: null, branch: null, locked: undefined });
    const checkout = checkouts.at(-1);
    if (!checkout) continue;
    if (label === "HEAD" && !/^0+$/.test(value)) checkout.head = value;
    if (label === "branch") checkout.branch = shortRef(value);
    if (label === "locked") checkout.locked = value;
  }
  return checkouts;
}

/** The commit that `revision` names, if it names one. */
export async function commitOf(repo: Shared, revision: string): Promise<string | undefined> {
  const { status, stdout } = await runGit(repo.root, [
    "rev-parse",
    "--quiet",
    "--verify",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The commit of each ref at or below these full names. */
export async function refsAt(repo: Shared, ...names: string[]): Promise<Map<string, string>> {
  const lines = await git(repo.root, ["for-each-ref", "--format=%(refname) %(objectname)", ...names]);
  return new Map(
    lines
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ") as [string, string]),
  );
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export function shortRef(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes|tags)\//, "");
}

import type { Git } from "./run.ts";

/** A repository or a tree. */
type HasGit = { git: Git };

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
export async function listCheckouts({ git }: HasGit): Promise<Checkout[]> {
  const fields = await git.fields(["worktree", "list", "--porcelain", "-z"]);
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
export async function commitOf({ git }: HasGit, revision: string): Promise<string | undefined> {
  const { status, stdout } = await git.run([
    "rev-parse",
    "--quiet",
    "--verify",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** The commit of each ref at or below these full names. */
export async function refsAt({ git }: HasGit, ...names: string[]): Promise<Map<string, string>> {
  const lines = await git.text(["for-each-ref", "--format=%(refname) %(objectname)", ...names]);
  return new Map(
    lines
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" ") as [string, string]),
  );
}

/** The full name of the branch that is checked out; null on a detached HEAD. */
export async function headRef({ git }: HasGit): Promise<string | null> {
  return (await git.ask(["symbolic-ref", "--quiet", "HEAD"])) ?? null;
}

export async function currentBranch(place: HasGit): Promise<string | null> {
  const ref = await headRef(place);
  return ref && shortRef(ref);
}

/** False too if either commit is unknown. */
export async function isAncestor({ git }: HasGit, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await git.run(["merge-base", "--is-ancestor", ancestor, commit])).status === 0;
}

/** The newest commit that `commit` shares with any of the others. */
export function mergeBase({ git }: HasGit, commit: string, ...others: string[]): Promise<string | undefined> {
  return git.ask(["merge-base", commit, ...others]);
}

export async function isWellFormedBranch({ git }: HasGit, name: string): Promise<boolean> {
  return !/^-|^HEAD$|^@$|\0/.test(name) && (await git.run(["check-ref-format", branchRef(name)])).status === 0;
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export function shortRef(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes|tags)\//, "");
}

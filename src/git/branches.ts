import { findOperations } from "./operations.ts";
import { branchRef, commitOf } from "./queries.ts";
import { adminDirsOf, type Repository } from "./repository.ts";

export interface Branch {
  /** The full name, which no tag can shadow. */
  ref: string;
  commit: string;
  upstream: string | null;
  /** The branch that a symbolic ref such as `origin/HEAD` stands for. */
  aliasOf: string | null;
  /** The checkout that has it out. */
  checkout: string | null;
  isMainCheckout: boolean;
}

/** Local and remote-tracking branches by full name, as they stood at one moment. */
export type Branches = ReadonlyMap<string, Branch>;

export interface Trunk {
  name: string;
  /** Full refs. At least one of them exists. */
  local: string | null;
  remote: string | null;
}

const FORMAT = ["refname", "objectname", "upstream", "symref", "worktreepath", "HEAD"].map((atom) => `%(${atom})%00`);

export async function readBranches({ git }: Repository): Promise<Branches> {
  const listing = await git.text(["for-each-ref", `--format=${FORMAT.join("")}`, "refs/heads", "refs/remotes"]);
  const branches = new Map<string, Branch>();
  for (const line of listing.split(/(?<=\0[ *]\0)\n/).filter(Boolean)) {
    const [ref = "", commit = "", upstream, aliasOf, checkout, head] = line.split("\0");
    branches.set(ref, {
      ref,
      commit,
      upstream: upstream || null,
      aliasOf: aliasOf || null,
      checkout: checkout || null,
      isMainCheckout: head === "*",
    });
  }
  return branches;
}

/** The branch of `origin/HEAD`, else `main`, `master`, or the main checkout's branch. */
export async function findTrunk(repo: Repository): Promise<Trunk | undefined> {
  return trunkOf(await readBranches(repo));
}

export function trunkOf(branches: Branches): Trunk | undefined {
  const existing = (ref: string) => (branches.has(ref) ? ref : null);
  const chosen = [
    branches.get("refs/remotes/origin/HEAD")?.aliasOf,
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    [...branches.values()].find((branch) => branch.isMainCheckout)?.ref,
  ].find((ref) => ref && branches.has(ref));
  if (!chosen) return undefined;
  const name = branchName(chosen);
  return { name, local: existing(`refs/heads/${name}`), remote: existing(`refs/remotes/origin/${name}`) };
}

/** `main`, for the local branch and for `origin/main` alike. */
export function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
}

export function isLocal(ref: string): boolean {
  return ref.startsWith("refs/heads/");
}

/** Deletes a branch with its settings, in one step and only while it is at `tip`. Returns why it stays, if it does. */
export async function deleteBranch(repo: Repository, name: string, tip: string): Promise<string | undefined> {
  const ref = branchRef(name);
  const [branches, operations] = await Promise.all([
    readBranches(repo),
    findOperations(repo, [repo.commonDir, ...adminDirsOf(repo)]),
  ]);
  const branch = branches.get(ref);
  if (branch?.checkout) return `it is checked out at ${branch.checkout}`;
  const operation = [...operations.values()].find((operation) => operation.branch === ref);
  if (operation) return `it is in the middle of ${operation.name}`;

  if (branch) {
    const { status, stderr } = await repo.git.run(["update-ref", "--no-deref", "-d", ref, tip]);
    if (status !== 0) return (await commitOf(repo, ref)) === tip ? stderr : "it has moved since it was checked";
  }
  await repo.git.run(["config", "--local", "--remove-section", `branch.${name}`]);
  return undefined;
}

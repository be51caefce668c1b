import { RimzError } from "../base/errors.ts";
import { findOperationOn } from "./operations.ts";
import { branchRef, commitOf } from "./queries.ts";
import { readRemotes, remoteRef, type Remotes } from "./remotes.ts";
import type { Repository } from "./repository.ts";
import { currentTry } from "./try-record.ts";

export interface Branch {
  /** The full name, which no tag can shadow. */
  ref: string;
  commit: string;
  upstream: string | null;
  /** The remote that `upstream` is on. */
  remote: string | null;
  /** The branch that a symbolic ref such as `origin/HEAD` stands for. */
  aliasOf: string | null;
  /** The checkout that has it out. */
  checkout: string | null;
  isMainCheckout: boolean;
  /** It is "the main checkout's branch": checked out there, or left for a `worktree try`. */
  belongsToMain: boolean;
}

/** Local and remote-tracking branches by full name, as they stood at one moment. */
export type Branches = ReadonlyMap<string, Branch> & { remotes: Remotes };

export interface Trunk {
  name: string;
  /** Full refs. At least one of them exists. */
  local: string | null;
  remote: string | null;
}

const USUAL_TRUNKS = ["main", "master"];

const ATOMS = ["refname", "objectname", "upstream", "upstream:remotename", "symref", "worktreepath", "HEAD"];
const FORMAT = ATOMS.map((atom) => `%(${atom})%00`).join("");

export async function readBranches(repo: Repository): Promise<Branches> {
  const [branches, remotes] = await Promise.all([listBranches(repo, "refs/heads", "refs/remotes"), readRemotes(repo)]);
  return Object.assign(branches, { remotes });
}

async function listBranches(repo: Repository, ...patterns: string[]): Promise<Map<string, Branch>> {
  const listing = await repo.git.text(["for-each-ref", `--format=${FORMAT}`, ...patterns]);
  const left = listing.includes("\0*\0") ? undefined : currentTry(repo)?.left;
  const branches = new Map<string, Branch>();
  for (const line of listing.split(/(?<=\0[ *]\0)\n/).filter(Boolean)) {
    const [ref = "", commit = "", upstream, remote, aliasOf, checkout, head] = line.split("\0");
    branches.set(ref, {
      ref,
      commit,
      upstream: upstream || null,
      remote: remote || null,
      aliasOf: aliasOf || null,
      checkout: checkout || null,
      isMainCheckout: head === "*",
      belongsToMain: head === "*" || ref === left,
    });
  }
  return branches;
}

/**
 * The one choice of a remote. In a fork, the trunk and the pull requests are the project's, and a branch is pushed to
 * the user's copy. Undefined if there is no remote, or nothing tells between several.
 */
export function chooseRemote(branches: Branches, purpose: "trunk" | "pull-requests" | "push"): string | undefined {
  const { names, forPullRequests, forPushes } = branches.remotes;
  const first = (...wanted: (string | null | undefined)[]) =>
    wanted.find((name): name is string => names.includes(name ?? ""));
  if (purpose === "pull-requests") return first(forPullRequests, "upstream") ?? chooseRemote(branches, "trunk");
  if (purpose === "push") return first(forPushes, "origin") ?? chooseRemote(branches, "trunk");

  const likely = first("origin", "upstream", names.length === 1 ? names[0] : undefined);
  const trunks = [likely ?? names].flat().map((name) => trunkOn(branches, name)?.local);
  trunks.push(...USUAL_TRUNKS.map(branchRef));
  return first(...trunks.map((ref) => branches.get(ref ?? "")?.remote), likely);
}

/** The remotes that the user works with, the trunk's first. Any other may be a stranger's. */
export function ownRemotes(branches: Branches): string[] {
  const purposes = ["trunk", "push", "pull-requests"] as const;
  return [...new Set(purposes.flatMap((purpose) => chooseRemote(branches, purpose) ?? []))];
}

/** For when `chooseRemote` has no answer. */
export function noRemote(branches: Branches, need: string): RimzError {
  const { names } = branches.remotes;
  if (names.length === 0)
    return new RimzError("NOT_FOUND", `${need} needs a remote, and there is none`, "git remote add origin URL");
  const trunk = trunkOf(branches)?.name ?? "main";
  return new RimzError(
    "NOT_FOUND",
    `${need} needs a remote, and ${trunk} tracks none of ${names.join(", ")}`,
    `choose one with \`git branch --set-upstream-to REMOTE/${trunk} ${trunk}\``,
  );
}

/** The default branch of the trunk's remote, else `main`, `master`, or the main checkout's branch. */
export async function findTrunk(repo: Repository): Promise<Trunk | undefined> {
  return trunkOf(await readBranches(repo));
}

export function trunkOf(branches: Branches): Trunk | undefined {
  return trunkOn(branches, chooseRemote(branches, "trunk"));
}

/** In a fork whose trunk tracks the user's own copy, the project's remote and its trunk, where pull requests land. */
export function projectTrunkOf(branches: Branches): { remote: string; name: string; ref: string } | undefined {
  const remote = chooseRemote(branches, "pull-requests");
  const name = remote !== chooseRemote(branches, "trunk") && trunkOn(branches, remote)?.name;
  return remote && name ? { remote, name, ref: remoteRef(remote, name) } : undefined;
}

function trunkOn(branches: Branches, remote: string | undefined): Trunk | undefined {
  const existing = (ref: string) => (branches.has(ref) ? ref : null);
  const here = (name: string) => existing(branchRef(name));
  const there = (name: string) => (remote === undefined ? null : existing(remoteRef(remote, name)));
  const head = branches.get(there("HEAD") ?? "")?.aliasOf;
  const checkedOut = [...branches.values()].find((branch) => branch.belongsToMain)?.ref;
  const name =
    (head && branchName(head.replace(`refs/remotes/${remote}/`, "refs/heads/"))) ??
    USUAL_TRUNKS.find(here) ??
    USUAL_TRUNKS.find(there) ??
    (checkedOut && branchName(checkedOut));
  return name ? { name, local: here(name), remote: there(name) } : undefined;
}

/** `main`, for the local branch and for `origin/main` alike. */
export function branchName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, "");
}

/** Whether a local branch stands for another remote's branch of its name, and so for other work than `remote`'s. */
export function tracksNamesakeElsewhere(local: Branch | undefined, remote: string): boolean {
  if (!local?.remote || local.remote === remote) return false;
  return local.upstream === remoteRef(local.remote, branchName(local.ref));
}

export function isLocal(ref: string): boolean {
  return ref.startsWith("refs/heads/");
}

/** Deletes a branch with its settings, in one step and only while it is at `tip`. Returns why it stays, if it does. */
export async function deleteBranch(repo: Repository, name: string, tip: string): Promise<string | undefined> {
  const ref = branchRef(name);
  const [branches, operation] = await Promise.all([listBranches(repo, ref), findOperationOn(repo, ref)]);
  const branch = branches.get(ref);
  if (branch?.checkout) return `it is checked out at ${branch.checkout}`;
  if (branch?.belongsToMain) return "the main checkout goes back to it";
  if (operation) return `it is in the middle of ${operation.name}`;

  if (branch) {
    const { status, stderr } = await repo.git.run(["update-ref", "--no-deref", "-d", ref, tip]);
    if (status !== 0) return (await commitOf(repo, ref)) === tip ? stderr : "it has moved since it was checked";
  }
  await repo.git.run(["config", "--local", "--remove-section", `branch.${name}`]);
  return undefined;
}

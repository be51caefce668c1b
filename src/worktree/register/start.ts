// Which commit and branch a new tree starts on. Every refusal here comes before anything is made.
import { RimzError, suggest } from "../../base/errors.ts";
import { type Branches, ownRemotes, readBranches, tracksNamesakeElsewhere } from "../../git/branches.ts";
import { branchRef, commitOf, isAncestor, isWellFormedBranch, mergeBase, shortRef } from "../../git/queries.ts";
import { remoteRef, splitRemote } from "../../git/remotes.ts";
import type { Context } from "../tree/context.ts";
import { isValidName } from "../tree/names.ts";
import { type Base, type BaseRequest, resolveBase } from "./base.ts";
import { fetchBranch } from "./fetch.ts";
import { refuseStrangersBranch } from "./strangers-branch.ts";

export interface Start {
  commit: string;
  /** Null for a detached tree. */
  branch: string | null;
  /** The local branch is already there, at `commit`. */
  adopted: boolean;
  /** Its `commit` is where the tree's own work begins. */
  base: Base;
  /** Settings for the branch, such as `{ remote: "origin" }` for branch.NAME.remote. */
  branchConfig?: Record<string, string>;
  pullRequest?: { number: number; repository?: string; head: string; vouched: boolean };
}

export interface StartRequest extends BaseRequest {
  branch?: string | undefined;
  checkout?: string | undefined;
  /** A slot of the pool, which is detached. */
  pool?: boolean;
  dryRun?: boolean;
}

export async function findStart(context: Context, name: string, request: StartRequest): Promise<Start> {
  const offline = { ...request, noFetch: Boolean(request.noFetch || request.dryRun) };
  if (request.checkout !== undefined) return existingBranch(context, request.checkout, offline);
  const branch = request.pool ? null : (request.branch ?? name);
  const branches = await readBranches(context.repo);
  if (branch !== null) await requireFreeBranch(context, branch, branches);
  const base = await resolveBase(context, offline, branches);
  if (branch !== null) await requireNoNamesake(context, branch, offline, base, branches);
  return { commit: base.commit, branch, adopted: false, base };
}

/** Throws unless a branch of this name can be made. */
export async function requireFreeBranch(context: Context, branch: string, known?: Branches): Promise<void> {
  await checkBranchName(context, branch);
  const branches = known ?? (await readBranches(context.repo));
  if (branches.has(branchRef(branch))) {
    throw new RimzError(
      "BRANCH_EXISTS",
      `the branch \`${branch}\` already exists`,
      `work on it with --checkout ${branch}, or choose another name`,
    );
  }
  const clash = clashingBranch(branches, branch);
  if (clash)
    throw new RimzError(
      "BRANCH_EXISTS",
      `git cannot have a branch \`${branch}\` beside \`${clash}\``,
      "choose another name, or pass --branch",
    );
}

/** Throws if one of the user's remotes has unlanded work under this name, unless the request chooses its base. */
export async function requireNoNamesake(
  { repo }: Context,
  branch: string,
  request: BaseRequest,
  base: Base,
  known?: Branches,
): Promise<void> {
  if (request.base !== undefined) return;
  const branches = known ?? (await readBranches(repo));
  for (const remote of ownRemotes(branches)) {
    const theirs = branches.get(remoteRef(remote, branch));
    if (!theirs || (await isAncestor(repo, theirs.commit, base.commit))) continue;
    const fork = await mergeBase(repo, base.commit, theirs.commit);
    const { openJudge } = await import("../proof/judge.ts");
    using judge = await openJudge(repo, { mayFetch: !request.noFetch });
    const work = { head: theirs.commit, baseRefName: base.ref, baseCommit: fork ?? base.commit, ownRefs: [theirs.ref] };
    if ((await judge.landing(work)).state === "landed") continue;
    throw new RimzError(
      "BRANCH_EXISTS",
      `${remote} has a branch \`${branch}\`, with work that has not landed`,
      `continue it with --checkout ${branch}, choose another name, or pass --base ${base.label} to start anew all the same`,
    );
  }
}

/** Branches are files, so `feat` and `feat/login` exclude each other. */
export function clashingBranch(branches: ReadonlyMap<string, unknown>, branch: string): string | undefined {
  const ref = branchRef(branch);
  const clash = [...branches.keys()].find(
    (other) => other === ref || other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`),
  );
  return clash && shortRef(clash);
}

export function branchInUse(branch: string, checkout: string): RimzError {
  return new RimzError(
    "BRANCH_IN_USE",
    `the branch \`${branch}\` is checked out at ${checkout}`,
    `work there, or start a new branch from it with --base ${branch}`,
  );
}

async function checkBranchName({ repo }: Context, branch: string): Promise<void> {
  if (isValidName(branch) || (await isWellFormedBranch(repo, branch))) return;
  throw new RimzError(
    "INVALID_NAME",
    `\`${branch}\` is not a valid branch name`,
    "`git help check-ref-format` gives the rules",
  );
}

async function existingBranch(context: Context, written: string, request: StartRequest): Promise<Start> {
  const { repo } = context;
  if (request.branch !== undefined)
    throw new RimzError("USAGE", "--checkout and --branch both name the branch", "pass only one of them");
  await checkBranchName(context, written);
  const branches = await readBranches(repo);
  const { remote: named, branch } = branches.has(branchRef(written))
    ? { remote: undefined, branch: written }
    : splitRemote(branches.remotes, written);
  const local = branches.get(branchRef(branch));
  if (named && tracksNamesakeElsewhere(local, named)) {
    throw new RimzError(
      "BRANCH_EXISTS",
      `the branch \`${branch}\` here is ${local?.remote}'s, not ${named}'s`,
      `pass --checkout ${branch} for that one, or start a new branch with --base ${written}`,
    );
  }
  if (local?.checkout) throw branchInUse(branch, local.checkout);
  if (local?.belongsToMain && !repo.bare) throw branchInUse(branch, `${repo.root}, but for a try`);
  if (local && !request.trustPr) await refuseStrangersBranch(repo, local.ref);

  const remotes = named ? [named] : ownRemotes(branches);
  const source = local ?? (await findOnRemotes(context, remotes, branch, request));
  if (!source) {
    const elsewhere = branches.remotes.names.find((remote) => branches.has(remoteRef(remote, branch)));
    throw new RimzError(
      "NOT_FOUND",
      `no branch \`${branch}\` ${["here", ...remotes].join(" or on ")}`,
      elsewhere
        ? `${elsewhere} has one: pass --checkout ${elsewhere}/${branch}`
        : suggest(branch, [...branches.keys()].map(shortRef), "leave out --checkout to start a new one"),
    );
  }
  const base = await resolveBase(context, request, local && branches);
  const fork = await mergeBase(repo, base.commit, source.commit);
  return {
    commit: source.commit,
    branch,
    adopted: local !== undefined,
    base: { ...base, commit: fork ?? base.commit },
    ...(!local && source.remote && { branchConfig: { remote: source.remote, merge: branchRef(branch) } }),
  };
}

/** The branch on the first remote that has it, else what was last fetched of one that has since deleted it. */
async function findOnRemotes(context: Context, remotes: string[], branch: string, { noFetch }: StartRequest) {
  const on = async (remote: string) => {
    const commit = await commitOf(context.repo, remoteRef(remote, branch));
    return commit === undefined ? undefined : { remote, commit };
  };
  for (const remote of noFetch ? [] : remotes) if (await fetchBranch(context, remote, branch)) return on(remote);
  return (await Promise.all(remotes.map(on))).find(Boolean);
}

// Which commit and branch a new tree starts on. Every refusal here comes before anything is made.
import { RimzError, suggest } from "../../base/errors.ts";
import { type Branches, readBranches } from "../../git/branches.ts";
import { branchRef, isAncestor, isWellFormedBranch, mergeBase, shortRef } from "../../git/queries.ts";
import type { Context } from "../tree/context.ts";
import { isValidName } from "../tree/names.ts";
import { type Base, type BaseRequest, fetchBranch, hasOrigin, resolveBase } from "./base.ts";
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
  pullRequest?: { number: number; head: string; vouched: boolean };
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
  if (branch !== null) await requireNoNamesake(context, branch, request, base, branches);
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

/** Throws if origin has unlanded work under this name, unless the request chooses its base. */
export async function requireNoNamesake(
  { repo }: Context,
  branch: string,
  request: BaseRequest,
  base: Base,
  known?: Branches,
): Promise<void> {
  const theirs = (known ?? (await readBranches(repo))).get(`refs/remotes/origin/${branch}`);
  if (!theirs || request.base !== undefined || (await isAncestor(repo, theirs.commit, base.commit))) return;
  const fork = await mergeBase(repo, base.commit, theirs.commit);
  using judge = await (await import("../proof/judge.ts")).openJudge(repo);
  const work = { head: theirs.commit, baseRefName: base.ref, baseCommit: fork ?? base.commit, ownRefs: [theirs.ref] };
  if ((await judge.landing(work)).state === "landed") return;
  throw new RimzError(
    "BRANCH_EXISTS",
    `origin has a branch \`${branch}\`, with work that has not landed`,
    `continue it with --checkout ${branch}, choose another name, or pass --base ${base.label} to start anew all the same`,
  );
}

/** Branches are files, so `feat` and `feat/login` exclude each other. */
export function clashingBranch(branches: Branches, branch: string): string | undefined {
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
  let branches = await readBranches(repo);
  const branch = branches.has(branchRef(written)) ? written : written.replace(/^origin\//, "");
  const local = branches.get(branchRef(branch));
  if (local?.checkout) throw branchInUse(branch, local.checkout);
  if (local && !request.trustPr) await refuseStrangersBranch(repo, local.ref);
  if (!local && !request.noFetch && (await hasOrigin(context)) && (await fetchBranch(context, branch)))
    branches = await readBranches(repo);

  const source = local ?? branches.get(`refs/remotes/origin/${branch}`);
  if (!source) {
    throw new RimzError(
      "NOT_FOUND",
      `no branch \`${branch}\` here or on origin`,
      suggest(branch, [...branches.keys()].map(shortRef), "leave out --checkout to start a new one"),
    );
  }
  const base = await resolveBase(context, request, branches);
  const fork = await mergeBase(repo, base.commit, source.commit);
  return {
    commit: source.commit,
    branch,
    adopted: local !== undefined,
    base: { ...base, commit: fork ?? base.commit },
    ...(!local && { branchConfig: { remote: "origin", merge: branchRef(branch) } }),
  };
}

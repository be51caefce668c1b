// What a new tree is cut from, and later measured against.
import { RimzError, suggest, toRimzError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { type Branch, type Branches, readBranches, trunkOf } from "../../git/branches.ts";
import { branchRef, commitOf, shortRef } from "../../git/queries.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";
import { refuseStrangersBranch } from "./strangers-branch.ts";

export interface Base {
  /** As people write it: `main`, `origin/main`, a tag or a commit. */
  label: string;
  /** The full name, if it is a branch. */
  ref: string | null;
  commit: string;
}

export interface BaseRequest {
  base?: string | undefined;
  noFetch?: boolean;
  /** The user's word that a stranger's pull request may have the seeds, the links and the `created` hook. */
  trustPr?: boolean;
  /** A team fetches the trunk first, and starts from it unless a base is chosen. */
  team?: boolean;
}

export const NETWORK_TIMEOUT_MS = 120_000;

export async function resolveBase(
  context: Context,
  { base, noFetch, team, trustPr }: BaseRequest,
  known?: Branches,
): Promise<Base> {
  const { repo, config, reporter } = context;
  const chosen = base ?? config.agents.worktree.base;
  const wanted = chosen ?? (team ? "fresh" : "head");
  let branches = known ?? (await readBranches(repo));

  if ((wanted === "fresh" || team) && !noFetch && (await hasOrigin(context))) {
    await fetchTrunk(context, branches).catch((error: unknown) => {
      if (chosen === "fresh") throw error;
      reporter.warn(`${toRimzError(error).message}; going on with the refs already here`);
    });
    branches = await readBranches(repo);
  }

  if (wanted === "fresh") {
    const fresh = branches.get(trunkOf(branches)?.remote ?? "");
    if (fresh) return baseAt(fresh);
    if (chosen)
      throw new RimzError(
        "NOT_FOUND",
        "the base `fresh` needs a trunk on origin, and there is none",
        "add the remote and fetch it, or use --base head",
      );
  }
  const isNamed = !["head", "HEAD", "fresh"].includes(wanted);
  const resolved = await (isNamed ? namedBase(context, branches, wanted) : headBase(context, branches));
  if (isNamed && resolved.ref && !trustPr) await refuseStrangersBranch(repo, resolved.ref);
  if (chosen) await warnIfStale(context, branches, resolved);
  return resolved;
}

export function baseAt({ ref, commit }: Branch): Base {
  return { label: shortRef(ref), ref, commit };
}

export async function hasOrigin({ repo }: Context): Promise<boolean> {
  return (await repo.git.ask(["config", "remote.origin.url"])) !== undefined;
}

/** Updates one of origin's branches here. False if origin has no such branch. */
export async function fetchBranch({ repo, reporter }: Context, branch: string): Promise<boolean> {
  reporter.step(`fetching origin/${branch}`);
  const refspec = `+${branchRef(branch)}:refs/remotes/origin/${branch}`;
  const args = [
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-auto-maintenance",
    "--no-recurse-submodules",
    "origin",
    refspec,
  ];
  const { status, stderr } = await withRepositoryLock(repo, () =>
    repo.git.run(args, { timeoutMs: NETWORK_TIMEOUT_MS }),
  );
  if (status === 0 || stderr.includes("couldn't find remote ref")) return status === 0;
  throw new RimzError(
    "FETCH_FAILED",
    `could not fetch origin/${branch}: ${stderr}`,
    "check your connection and credentials, or pass --no-fetch to use the refs already here",
  );
}

async function fetchTrunk(context: Context, branches: Branches): Promise<void> {
  const trunk = trunkOf(branches);
  if (trunk) await fetchBranch(context, trunk.name);
}

async function headBase({ repo }: Context, branches: Branches): Promise<Base> {
  const branch = [...branches.values()].find(({ isMainCheckout }) => isMainCheckout);
  if (branch) return baseAt(branch);
  const commit = await commitOf(repo, "HEAD");
  if (commit) return { label: "HEAD", ref: null, commit };
  throw new RimzError(
    "NOT_FOUND",
    `${repo.root} has no commit to branch from`,
    "make a first commit, such as: git commit --allow-empty -m start",
  );
}

/** A branch wins over a tag of the same name, the reverse of git's own rule, because work lands on branches. */
async function namedBase({ repo }: Context, branches: Branches, name: string): Promise<Base> {
  const find = (ref: string) => branches.get(branches.get(ref)?.aliasOf ?? ref);
  const branch = find(name) ?? find(branchRef(name)) ?? find(`refs/remotes/${name}`);
  if (branch) return baseAt(branch);
  const commit = await commitOf(repo, name);
  if (commit) return { label: name, ref: null, commit };
  const remote = find(`refs/remotes/origin/${name}`);
  if (remote) return baseAt(remote);
  throw new RimzError(
    "NOT_FOUND",
    `no branch, tag or commit \`${name}\` to use as the base`,
    suggest(name, [...branches.keys()].map(shortRef), "a base is head, fresh or any ref"),
  );
}

async function warnIfStale(
  { repo, reporter }: Context,
  branches: Branches,
  { label, ref, commit }: Base,
): Promise<void> {
  const upstream = branches.get(branches.get(ref ?? "")?.upstream ?? "");
  if (!upstream || upstream.commit === commit) return;
  const behind = Number(await repo.git.text(["rev-list", "--count", `${commit}..${upstream.commit}`]));
  const newer = shortRef(upstream.ref);
  if (behind > 0)
    reporter.warn(
      `the base ${label} is ${plural(behind, "commit")} behind ${newer}; fast-forward it, or choose fresh (--base ${newer} for one tree)`,
    );
}

// What a new tree is cut from, and later measured against.
import { RimzError, suggest, toRimzError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import {
  type Branch,
  type Branches,
  chooseRemote,
  noRemote,
  ownRemotes,
  readBranches,
  trunkOf,
} from "../../git/branches.ts";
import { branchRef, commitOf, shortRef } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import type { Context } from "../tree/context.ts";
import { fetchTrunk } from "./fetch.ts";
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

export async function resolveBase(
  context: Context,
  { base, noFetch, team, trustPr }: BaseRequest,
  known?: Branches,
): Promise<Base> {
  const { repo, config, reporter } = context;
  const chosen = base ?? config.agents.worktree.base;
  const wanted = chosen ?? (team ? "fresh" : "head");
  let branches = known ?? (await readBranches(repo));
  const remote = chooseRemote(branches, "trunk");

  if ((wanted === "fresh" || team) && !noFetch && remote) {
    await fetchTrunk(context, branches, remote).catch((error: unknown) => {
      if (chosen === "fresh") throw error;
      reporter.warn(`${toRimzError(error).message}; going on with the refs already here`);
    });
    branches = await readBranches(repo);
  }

  if (wanted === "fresh") {
    const fresh = branches.get(trunkOf(branches)?.remote ?? "");
    if (fresh) return baseAt(fresh);
    if (chosen && !remote) throw noRemote(branches, "the base `fresh`");
    if (chosen)
      throw new RimzError(
        "NOT_FOUND",
        `the base \`fresh\` needs a trunk on ${remote}, and there is none`,
        `run \`git fetch ${remote}\`, push the trunk there, or use --base head`,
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
  const [remote] = ownRemotes(branches).flatMap((own) => find(remoteRef(own, name)) ?? []);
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

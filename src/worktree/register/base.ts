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
import { findOperation } from "../../git/operations.ts";
import { branchRef, commitOf, headRef, shortRef } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { holdsForeignCode } from "../../git/trust.ts";
import { currentTry, leftBranchIsGone, mainHead } from "../../git/try-record.ts";
import type { Context } from "../tree/context.ts";
import { isStrangers } from "../tree/marker.ts";
import { listTrees, readable, type Tree, treeNamed } from "../tree/trees.ts";
import { fetchTrunk } from "./fetch.ts";
import { holdsStrangersCode, refuseStrangersBranch } from "./strangers-branch.ts";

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
      reporter.warn(`going on with the refs already here, since rimz ${toRimzError(error).message}`);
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
  const resolved = await (isNamed ? namedBase(context, branches, wanted, trustPr) : headBase(context, branches));
  if (isNamed && resolved.ref && !trustPr) await refuseStrangersBranch(repo, resolved.ref);
  const lag = chosen && (await describeLag(repo, branches, resolved.ref));
  if (lag) reporter.warn(`the base ${lag}`);
  return resolved;
}

export function baseAt({ ref, commit }: Branch): Base {
  return { label: shortRef(ref), ref, commit };
}

async function headBase({ repo }: Context, branches: Branches): Promise<Base> {
  const branch = [...branches.values()].find(({ belongsToMain }) => belongsToMain);
  if (branch) return baseAt(branch);
  const commit = await commitOf(repo, mainHead(repo));
  if (commit) return { label: "HEAD", ref: null, commit };
  const tried = currentTry(repo);
  if (tried) throw leftBranchIsGone(repo, tried);
  throw new RimzError(
    "NOT_FOUND",
    `${repo.root} has no commit to branch from`,
    "make a first commit, such as: git commit --allow-empty -m start",
  );
}

/** A branch wins over a tag of the same name, the reverse of git's own rule, because work lands on branches. */
async function namedBase({ repo }: Context, branches: Branches, name: string, trustPr = false): Promise<Base> {
  const find = (ref: string) => branches.get(branches.get(ref)?.aliasOf ?? ref);
  const branch = find(name) ?? find(branchRef(name)) ?? find(`refs/remotes/${name}`);
  if (branch) return baseAt(branch);
  const commit = await commitOf(repo, name);
  if (commit) return { label: name, ref: null, commit };
  const tree = name === "" ? undefined : treeNamed(repo, name);
  if (tree) return treeBase(repo, branches, readable(tree), trustPr);
  const [remote] = ownRemotes(branches).flatMap((own) => find(remoteRef(own, name)) ?? []);
  if (remote) return baseAt(remote);
  throw new RimzError(
    "NOT_FOUND",
    `no branch, tag, commit or tree \`${name}\` to use as the base`,
    suggest(
      name,
      [...[...branches.keys()].map(shortRef), ...listTrees(repo)],
      "a base is head, fresh, any ref or a tree",
    ),
  );
}

/** The branch that a tree is on, or is rebasing, else its commit. */
async function treeBase(repo: Repository, branches: Branches, tree: Tree, trustPr: boolean): Promise<Base> {
  if (isStrangers(tree.marker) && !trustPr) throw holdsStrangersCode(tree.name, String(tree.marker.from_pr));
  const git = tree.git.withoutFiles();
  const branch = branches.get((await headRef({ git })) ?? (await findOperation(repo, tree.adminDir))?.branch ?? "");
  if (branch) return baseAt(branch);
  // Only a branch tells a new tree that its setup must be confined.
  if (holdsForeignCode(tree.adminDir))
    throw new RimzError(
      "USAGE",
      `${tree.name} is confined or a pull request's, and on no branch`,
      "switch it to one first",
    );
  return { label: tree.name, ref: null, commit: await git.text(["rev-parse", "--verify", "HEAD"]) };
}

/** Says so if this branch is behind its upstream. */
export async function describeLag(repo: Repository, branches: Branches, ref: string | null) {
  const branch = branches.get(ref ?? "");
  const upstream = branches.get(branch?.upstream ?? "");
  if (!branch || !upstream || upstream.commit === branch.commit) return undefined;
  const behind = Number(await repo.git.text(["rev-list", "--count", `${branch.commit}..${upstream.commit}`]));
  if (behind === 0) return undefined;
  const newer = shortRef(upstream.ref);
  return `${shortRef(branch.ref)} is ${plural(behind, "commit")} behind ${newer}; pull it, or start from there with --base ${newer}`;
}

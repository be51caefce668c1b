// Which branches a tree's work is measured against.
import { type Branch, type Branches, isLocal, projectTrunkOf, trunkOf } from "../../git/branches.ts";
import { branchRef, type Checkout } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import type { ListedTree } from "../tree/trees.ts";
import { memoize } from "./memo.ts";
import type { Verdicts } from "./verdicts.ts";

/** A tree's commits, and what its marker says about where they began. */
export interface Work {
  head: string;
  /** The full ref of the recorded base; null if that was a tag or a commit. */
  baseRefName: string | null;
  baseCommit: string;
  /** Refs that would go with the tree, and so can vouch for nothing. */
  ownRefs: string[];
  mergedPullRequest?: { commits: string[]; target: string; mergeCommit: string | null };
}

export interface Targets {
  /** Landing on any of these counts. The first is the one that people are told of. */
  branches: Branch[];
  /** The recorded base, once it has landed on the trunk. */
  landedBase?: Branch;
}

/** The question for the landing proof about a tree's live HEAD. */
export function workOf(
  { marker }: ListedTree,
  checkout: Pick<Checkout, "head" | "branch"> | undefined,
): Work | undefined {
  if (!marker || !checkout?.head) return undefined;
  const branches = [marker.branch, checkout.branch].flatMap((branch) => (branch === null ? [] : branchRef(branch)));
  // A tree that has switched to its base is standing on the target, which is not its own to lose.
  const ownRefs = branches.filter((ref) => ref !== marker.base_full_ref);
  return { head: checkout.head, baseRefName: marker.base_full_ref, baseCommit: marker.base_ref, ownRefs };
}

export function targetChooser(
  repo: Repository,
  branches: Branches,
  verdicts: Verdicts,
): (work: Work) => Promise<Targets> {
  const withUpstreams = (...refs: (string | null | undefined)[]): Branch[] => {
    const named = refs.flatMap((ref) => (ref ? [branches.get(ref)?.aliasOf ?? ref] : []));
    const all = named.flatMap((ref) => [ref, branches.get(ref)?.upstream ?? ref]);
    return [...new Set(all)].flatMap((ref) => branches.get(ref) ?? []);
  };
  const trunk = trunkOf(branches);
  const trunks = withUpstreams(trunk?.local, trunk?.remote);
  const project = withUpstreams(projectTrunkOf(branches)?.ref);

  const choose = memoize(async (baseRef: string): Promise<Targets> => {
    const bases = withUpstreams(baseRef);
    const [base] = bases;
    if (!base) return { branches: trunks };
    if (trunks.includes(base)) return { branches: bases };
    const proofs = await Promise.all(trunks.map(async (target) => (await verdicts.on(base.commit, target)).proof));
    if (!proofs.some(Boolean)) return { branches: bases };
    const isLive = proofs.some((proof) => proof?.method === "ancestor") && (await isStillInUse(repo, base));
    // What landed on the base while it was the target stays landed.
    return { branches: [...new Set(isLive ? [...bases, ...trunks] : [...trunks, ...bases])], landedBase: base };
  });

  return async ({ baseRefName, ownRefs }) => {
    const isOthers = ({ ref }: Branch) => !ownRefs.includes(ref);
    const targets = await choose(baseRefName ?? "");
    const usable = targets.branches.filter(isOthers);
    const chosen = usable.length > 0 ? { ...targets, branches: usable } : { branches: trunks.filter(isOthers) };
    const isForTrunk = chosen.branches.some((branch) => trunks.includes(branch));
    return isForTrunk ? { ...chosen, branches: [...new Set([...chosen.branches, ...project])] } : chosen;
  };
}

/** A base with nothing that the trunk lacks may be new rather than finished: the user is on it, or it never moved. */
async function isStillInUse({ git }: Repository, base: Branch): Promise<boolean> {
  if (base.belongsToMain) return true;
  if (!isLocal(base.ref) || base.upstream) return false;
  const { stdout } = await git.run(["rev-list", "--walk-reflogs", "--max-count=2", base.ref, "--"]);
  return stdout.toString() === `${base.commit}\n`;
}

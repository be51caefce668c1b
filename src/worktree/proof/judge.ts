// Whether a tree's work has landed. A judge sees the branches as they stood when it was opened.
import { type Branch, branchName, readBranches } from "../../git/branches.ts";
import { shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { findLandedPart, missingPaths } from "./content/missing.ts";
import type { Footing } from "./content/prove.ts";
import { findKeeper, followerCheck } from "./empty.ts";
import { type Conflict, scanForConflicts } from "./radar.ts";
import { targetChooser, type Work } from "./targets.ts";
import { openVerdicts, type Verdict, type Verdicts } from "./verdicts.ts";

export type { Conflict, Work };

export interface Proof {
  method: "ancestor" | "content" | "merged-pr";
  target: string;
  commit: string;
}

export interface Landing {
  state: "landed" | "unlanded" | "unknown";
  /** The tree has no commits of its own. */
  empty: boolean;
  target: string | null;
  /** How many of its commits the target lacks, by id. */
  ahead: number;
  proof: Proof | null;
  /** Why the state is unknown. */
  doubt?: string;
}

export type Judge = Awaited<ReturnType<typeof openJudge>>;

/** With `mayFetch`, a partial clone fetches the files that a proof needs. */
export async function openJudge(repo: Repository, { mayFetch = false } = {}) {
  const branches = await readBranches(repo);
  const verdicts = openVerdicts(repo, { mayFetch });
  const targetsOf = targetChooser(repo, branches, verdicts);

  const hasOnlyFollowed = followerCheck(repo, branches);

  async function landing(work: Work): Promise<Landing> {
    const { branches: targets, landedBase } = await targetsOf(work);
    let empty = work.head === work.baseCommit;
    const target = targets[0] ? shortRef(targets[0].ref) : null;
    const landed = (proof: Proof, ahead: number): Landing => ({ state: "landed", empty, target, ahead, proof });

    const unproven: Verdict[] = [];
    for (const branch of targets) {
      const verdict = await judgeOn(verdicts, work, branch, landedBase);
      if (verdict.proof?.method === "ancestor") empty ||= await hasOnlyFollowed(work);
      if (verdict.proof) return landed({ ...verdict.proof, target: shortRef(branch.ref) }, verdict.ahead);
      unproven.push(verdict);
    }
    const keeper = empty ? await findKeeper(repo, branches, work).catch(() => undefined) : undefined;
    if (keeper) return landed({ method: "ancestor", target: shortRef(keeper), commit: work.head }, 0);

    const ahead = unproven[0]?.ahead ?? 0;
    const merged = proveByPullRequest(work, targets);
    if (merged) return landed(merged, ahead);
    const doubt = target ? unproven.find((verdict) => verdict.doubt)?.doubt : "there is no base or trunk to land on";
    return { state: doubt ? "unknown" : "unlanded", empty, target, ahead, proof: null, ...(doubt && { doubt }) };
  }

  /** The target, or its upstream where that is further on. Undefined unless the work is unlanded. */
  async function freshestTarget(work: Work): Promise<Branch | undefined> {
    const [target] = (await targetsOf(work)).branches;
    if (!target || (await landing(work)).state !== "unlanded") return undefined;
    const upstream = work.ownRefs.includes(target.upstream ?? "") ? undefined : branches.get(target.upstream ?? "");
    return upstream && !(await verdicts.isAncestor(upstream.commit, target.commit)) ? upstream : target;
  }

  /** The newest commit up to which unlanded work has already landed on `target`. */
  async function landedPart(work: Work, target: Branch): Promise<Footing | undefined> {
    const { ahead, doubt } = await verdicts.on(work.head, target);
    if (ahead < 2 && !doubt) return undefined;
    const { objects, divergence } = await verdicts.compare(work.head, target.commit);
    const found = await findLandedPart(objects, divergence, (id) => verdicts.landedAs(id, target.commit)).catch(
      () => undefined,
    );
    return found ?? footingOn(verdicts, work, target, (await targetsOf(work)).landedBase);
  }

  return {
    branches,
    landing,
    /** The same question about one branch, whether or not it is a target. */
    async landingOn(work: Work, branch: Branch) {
      const { proof } = await judgeOn(verdicts, work, branch, (await targetsOf(work)).landedBase);
      return proof ? { ...proof, target: shortRef(branch.ref) } : undefined;
    },
    landedPart,
    /** For trial merges, given any commit of the repository. */
    objects: verdicts.objects,
    freshestTarget,
    /** The branches on which the work may land, the named target first. */
    targets: async (work: Work) => (await targetsOf(work)).branches,
    /** The paths in which the target still lacks some of the work. */
    async missing(work: Work) {
      const target = await freshestTarget(work);
      if (!target) return [];
      const { objects, divergence } = await verdicts.compare(work.head, target.commit);
      // Naming the paths takes a merge, for which a partial clone may lack the files.
      return missingPaths(objects, divergence, await landedPart(work, target)).catch(() => []);
    },
    /** By tree name; a tree with no conflict has no entry. `only` spares comparing the others with each other. */
    async conflicts(trees: { name: string; work: Work }[], only?: string) {
      const unlanded = await Promise.all(
        trees.map(async ({ name, work }) => {
          const freshest = await freshestTarget(work);
          const [named] = (await targetsOf(work)).branches;
          if (!freshest || !named) return [];
          const hasDiverged = named !== freshest && !(await verdicts.isAncestor(named.commit, freshest.commit));
          return (hasDiverged ? [named, freshest] : [freshest]).map((target) => ({ name, head: work.head, target }));
        }),
      );
      return scanForConflicts(repo, verdicts, unlanded.flat(), only);
    },
    [Symbol.dispose]: () => verdicts.close(),
  };
}

/** A stacked branch has also landed when its base did and its own commits followed, whatever came between. */
async function judgeOn(verdicts: Verdicts, work: Work, target: Branch, landedBase?: Branch): Promise<Verdict> {
  const whole = await verdicts.on(work.head, target);
  if (whole.proof || whole.doubt || whole.ahead < 2) return whole;
  const footing = await footingOn(verdicts, work, target, landedBase);
  return footing ? verdicts.on(work.head, target, footing) : whole;
}

/** Where the tree was cut, if the target took the commits before that under other ids. */
async function footingOn(
  verdicts: Verdicts,
  { head, baseCommit }: Work,
  target: Branch,
  landedBase?: Branch,
): Promise<Footing | undefined> {
  if (head === baseCommit) return undefined;
  let { proof } = await verdicts.on(baseCommit, target);
  if (!proof && landedBase && (await verdicts.isAncestor(baseCommit, landedBase.commit))) {
    ({ proof } = await verdicts.on(landedBase.commit, target));
  }
  const isFooting = proof?.method === "content" && (await verdicts.isAncestor(baseCommit, head));
  return proof && isFooting ? { commit: baseCommit, landedAt: proof.commit } : undefined;
}

function proveByPullRequest({ head, mergedPullRequest: merged }: Work, targets: Branch[]): Proof | undefined {
  if (!merged?.commits.includes(head)) return undefined;
  const target = targets.find(({ ref }) => branchName(ref) === merged.target);
  return target && { method: "merged-pr", target: shortRef(target.ref), commit: merged.mergeCommit ?? head };
}

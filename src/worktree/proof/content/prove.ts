// Whether one tip holds, or ever held, the work of one HEAD. docs/internals/proof.md explains the rules.
import type { Claim } from "./candidates.ts";
import { descendantsOf, type Divergence, joinBases } from "./divergence.ts";
import type { Commit } from "./history.ts";
import type { Objects } from "./objects.ts";
import { findWitness } from "./witness.ts";

/** Where a stacked branch was cut, and the commit of the target that took its base. */
export interface Footing {
  commit: string;
  landedAt: string;
}

export type Finding =
  | { outcome: "witnessed"; commit: string }
  /** `claim` is the part of the work that no commit holds. */
  | { outcome: "lacking"; claim: Claim }
  | { outcome: "unrelated" };

/** Proves all that HEAD did since its fork or, given a footing, since then. Throws when it cannot tell. */
export async function proveContent(objects: Objects, divergence: Divergence, footing?: Footing): Promise<Finding> {
  const whole = await claimUpTo(objects, divergence, divergence.head, footing);
  if (!whole) return { outcome: "unrelated" };
  const witnesses = [await findWitness(objects, divergence, whole)];
  if (!witnesses[0]) return { outcome: "lacking", claim: whole };

  // A commit that undoes work which had already landed leaves no trace in the branch's net change.
  for (const earlier of await reworkedCommits(objects, divergence, footing)) {
    const absorbedAt = await findWitness(objects, divergence, earlier);
    if (!absorbedAt || absorbedAt === whole.notBefore[0]) continue;
    const rest = await claimUpTo(objects, divergence, divergence.head, { commit: earlier.to, landedAt: absorbedAt });
    if (!rest) continue;
    const witness = await findWitness(objects, divergence, rest);
    if (!witness) return { outcome: "lacking", claim: rest };
    witnesses.push(witness);
  }
  const last = divergence.theirs.findLast(({ id }) => witnesses.includes(id));
  return { outcome: "witnessed", commit: last?.id ?? witnesses[0] };
}

/** The branch's work up to one of its commits; undefined if that shares no history with the target. */
export async function claimUpTo(
  objects: Objects,
  { head, forksOf }: Divergence,
  to: string,
  footing?: Footing,
): Promise<Claim | undefined> {
  const [fork, ...otherForks] = await forksOf(head);
  const forks = await forksOf(to);
  const isLinear = footing && (await forksOf(footing.commit)).join() === forks.join();
  const [base, ...otherBases] = [...(footing ? [footing.commit] : []), ...(isLinear ? [] : forks)];
  if (!fork || !base) return undefined;
  return {
    from: await joinBases(objects, [base, ...otherBases]),
    to,
    notBefore: [fork, ...otherForks, ...(footing && !forks.includes(footing.landedAt) ? [footing.landedAt] : [])],
  };
}

/** The work up to each earlier commit, newest first, where HEAD has since changed one of its paths again. */
async function reworkedCommits(objects: Objects, divergence: Divergence, footing?: Footing): Promise<Claim[]> {
  const { head, own } = divergence;
  const stacked = footing && descendantsOf(footing.commit, own);
  const isEarlier = ({ id }: Commit) => id !== head && id !== footing?.commit && (stacked?.has(id) ?? true);
  const claims = await Promise.all(
    own.filter(isEarlier).map(async ({ id }) => {
      const claim = await claimUpTo(objects, divergence, id, footing);
      if (!claim) return [];
      const [done, redone] = await Promise.all([objects.changes(claim.from, id), objects.changes(id, head)]);
      const paths = new Set(done.map(({ path }) => path));
      return redone.some(({ path }) => paths.has(path)) ? [claim] : [];
    }),
  );
  return claims.flat().reverse();
}

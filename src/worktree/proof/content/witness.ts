import { type Candidate, candidatesFor, type Claim } from "./candidates.ts";
import type { Divergence } from "./divergence.ts";
import { ABSENT, type Merge, type Objects } from "./objects.ts";
import { prefilter } from "./prefilter.ts";

/** Candidates filtered at a time, which bounds how many versions of a file are in memory. */
const LARGEST_GROUP = 64;

/**
 * The oldest commit of the target that holds the claimed work: merging the work into it has no conflict and changes
 * nothing. Throws when there is none but some commit could not be tried.
 */
export async function findWitness(objects: Objects, divergence: Divergence, claim: Claim): Promise<string | undefined> {
  const changes = await objects.changes(claim.from, claim.to);
  const isIdentical = ({ state }: Candidate) =>
    changes.every(({ path, after }) => (state.get(path)?.get(path) ?? ABSENT) === after);
  const failures: unknown[] = [];
  for await (const group of inGrowingGroups(candidatesFor(objects, divergence, claim, changes))) {
    for (const candidate of await prefilter(objects, changes, group)) {
      try {
        if (isIdentical(candidate) || (await holds(objects, divergence, claim, candidate))) {
          return candidate.commit;
        }
      } catch (error) {
        failures.push(error);
      }
    }
  }
  if (failures.length > 0) throw failures[0];
  return undefined;
}

/** Merges the claimed work, and only that, into a commit of the target. */
export async function mergeClaim(
  { merge, graft }: Objects,
  { forksOf }: Divergence,
  { from, to }: Claim,
  commit: string,
): Promise<Merge> {
  const isMergeBase = (await forksOf(to)).join() === from;
  return isMergeBase ? merge(commit, to) : merge(await graft(commit, from), await graft(to, from));
}

/**
 * Where a neighbouring edit blurs the diff, even the very commit that took the work fails the first test. It passes the
 * second: it is what merging the work into its parent gives.
 */
async function holds(objects: Objects, divergence: Divergence, claim: Claim, candidate: Candidate): Promise<boolean> {
  const { commit, parent } = candidate;
  const listed = divergence.theirs.find(({ id }) => id === commit)?.tree;
  const wanted = listed ?? (await objects.scratch.read(["rev-parse", `${commit}^{tree}`])).trimEnd();
  for (const into of parent ? [commit, parent] : [commit]) {
    const { tree, isClean } = await mergeClaim(objects, divergence, claim, into);
    if (isClean && tree === wanted) return true;
  }
  return false;
}

/** The first candidate goes alone, since it is the witness nine times in ten. */
async function* inGrowingGroups(candidates: AsyncIterable<Candidate>): AsyncGenerator<Candidate[]> {
  const group: Candidate[] = [];
  let size = 1;
  for await (const candidate of candidates) {
    if (group.push(candidate) < size) continue;
    yield group.splice(0);
    size = Math.min(size * 8, LARGEST_GROUP);
  }
  yield group;
}

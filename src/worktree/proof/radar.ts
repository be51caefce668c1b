// Finds the conflicts that unlanded trees are heading for, with their target and with each other.
import * as v from "valibot";
import type { Branch } from "../../git/branches.ts";
import { shortRef } from "../../git/queries.ts";
import { toText } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import { type Cache, openCache } from "./cache.ts";
import { claimUpTo } from "./content/prove.ts";
import { Edit, editsOf, overlappingPairs, overlaps } from "./overlap.ts";
import type { Verdicts } from "./verdicts.ts";

export interface Conflict {
  /** A tree's name, or the target's. */
  with: string;
  paths: string[];
}

export interface UnlandedTree {
  name: string;
  head: string;
  target: Branch;
}

/** A trial merge of two commits. Against a target, it also holds what the tree has edited. */
const Comparison = v.object({ edits: v.array(Edit), conflicts: v.array(v.string()) });
type Comparison = v.InferOutput<typeof Comparison>;

/** Pairs grow with the square of the trees. This covers 45 trees that all edit the same lines. */
const MOST_PAIRS = 1000;

/** A tree is given once for each target. With `only`, other trees are compared with that one and not with each other. */
export async function scanForConflicts(
  repo: Repository,
  verdicts: Verdicts,
  trees: UnlandedTree[],
  only?: string,
): Promise<Map<string, Conflict[]>> {
  const cache = openCache(repo.commonDir, "radar", Comparison);
  const found = new Map<string, Conflict[]>();
  const report = (name: string, other: string, paths: string[]) => {
    const known = found.get(name) ?? [];
    // A stacked tree meets its base twice, as the target and as a tree.
    if (paths.length === 0 || known.some((conflict) => conflict.with === other)) return;
    found.set(name, [...known, { with: other, paths: paths.map(toText) }]);
  };

  const scanned = await Promise.all(
    trees.map(async (tree) => {
      const key = `${tree.target.commit} ${tree.head}`;
      return { ...tree, ...(await remembered(cache, key, () => compareWithTarget(verdicts, tree))) };
    }),
  );
  for (const { name, target, conflicts } of scanned) report(name, shortRef(target.ref), conflicts);

  const distinct = scanned.filter(({ name }, index) => name !== scanned[index - 1]?.name);
  const pairs = overlappingPairs(distinct).filter(([a, b]) => only === undefined || [a.name, b.name].includes(only));
  const clashes = await Promise.all(
    pairs.slice(0, MOST_PAIRS).map(async ([a, b]) => {
      const key = [a.head, b.head].sort().join("+");
      const { conflicts } = await remembered(cache, key, async () => {
        const { merge } = await verdicts.objects(a.head);
        return { edits: [], conflicts: (await merge(a.head, b.head)).conflicts };
      });
      // Trees cut at different times also differ by the target's commits, and a clash with those is not between them.
      const isOfBoth = (path: string) => [a, b].every(({ edits }) => overlaps(edits, [{ path }]));
      const isWithTarget = (path: string) => [a, b].some((tree) => tree.conflicts.includes(path));
      return { a, b, paths: conflicts.filter((path) => isOfBoth(path) || !isWithTarget(path)) };
    }),
  );
  for (const { a, b, paths } of clashes) {
    report(a.name, b.name, paths);
    report(b.name, a.name, paths);
  }
  cache.save();
  return found;
}

async function compareWithTarget(verdicts: Verdicts, { head, target }: UnlandedTree): Promise<Comparison> {
  const { objects, divergence } = await verdicts.compare(head, target.commit);
  const claim = await claimUpTo(objects, divergence, head);
  if (!claim) return { edits: [], conflicts: [] };
  const [ours, theirs] = await Promise.all([
    objects.changes(claim.from, head),
    objects.changes(claim.from, target.commit),
  ]);
  const [edits, merge] = await Promise.all([
    editsOf(objects, ours),
    overlaps(ours, theirs) ? objects.merge(target.commit, head) : undefined,
  ]);
  return { edits, conflicts: merge?.conflicts ?? [] };
}

async function remembered(cache: Cache<Comparison>, key: string, compare: () => Promise<Comparison>) {
  try {
    return cache.get(key) ?? cache.set(key, await compare());
  } catch {
    // The radar only warns, so files that a partial clone lacks must not fail the listing.
    return { edits: [], conflicts: [] };
  }
}

// Finds the conflicts that unlanded trees are heading for, with their target and with each other.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import * as v from "valibot";
import { openCache } from "./cache.ts";
import { type Change, displayPath } from "./objects.ts";
import { claimUpTo } from "./proof.ts";
import { type Branch, type Place, shortRef } from "./refs.ts";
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

/** The paths of two commits' comparison: those that the second changed since they forked, and those that conflict. */
const Comparison = v.object({ changed: v.array(v.string()), conflicts: v.array(v.string()) });
type Comparison = v.InferOutput<typeof Comparison>;

export async function scanForConflicts(
  repo: Place,
  verdicts: Verdicts,
  trees: UnlandedTree[],
): Promise<Map<string, Conflict[]>> {
  const cache = openCache(repo.commonDir, "radar", Comparison);
  const limit = pLimit(availableParallelism() * 2);
  const remembered = async (key: string, compare: () => Promise<Comparison>) => {
    try {
      return cache.get(key) ?? cache.set(key, await limit(compare));
    } catch {
      // The radar only warns. Objects that cannot be read already make the tree's state unknown.
      return { changed: [], conflicts: [] };
    }
  };
  const found = new Map<string, Conflict[]>();
  const report = (name: string, other: string, paths: string[]) => {
    if (paths.length > 0) found.set(name, [...(found.get(name) ?? []), { with: other, paths: paths.map(displayPath) }]);
  };

  const scanned = await Promise.all(
    trees.map(async (tree) => {
      const key = `${tree.target.commit} ${tree.head}`;
      return { ...tree, ...(await remembered(key, () => compareWithTarget(verdicts, tree))) };
    }),
  );
  for (const { name, target, conflicts } of scanned) report(name, shortRef(target.ref), conflicts);

  const pairs = await Promise.all(
    overlappingPairs(scanned).map(async ([a, b]) => {
      const { conflicts } = await remembered([a.head, b.head].sort().join("+"), async () => {
        const { objects } = await verdicts.compare(a.head, a.target.commit);
        return { changed: [], conflicts: (await objects.merge(a.head, b.head)).conflicts };
      });
      // Trees cut at different times also differ by the target's own commits, which are no clash between them.
      const isTheirs = (path: string) => [a, b].every(({ changed }) => overlaps(changed, [path]));
      const isTargets = (path: string) => a.conflicts.includes(path) || b.conflicts.includes(path);
      return { a, b, paths: conflicts.filter((path) => isTheirs(path) || !isTargets(path)) };
    }),
  );
  for (const { a, b, paths } of pairs) {
    if (b.target.commit !== a.head) report(b.name, a.name, shortRef(b.target.ref) === a.name ? [] : paths);
    if (a.target.commit !== b.head) report(a.name, b.name, shortRef(a.target.ref) === b.name ? [] : paths);
  }
  cache.save();
  return found;
}

async function compareWithTarget(verdicts: Verdicts, { head, target }: UnlandedTree): Promise<Comparison> {
  const { objects, divergence } = await verdicts.compare(head, target.commit);
  const claim = await claimUpTo(objects, divergence, head);
  if (!claim) return { changed: [], conflicts: [] };
  const pathsTo = async (commit: string) => (await objects.changes(claim.from, commit)).map(({ path }: Change) => path);
  const [changed, theirs] = await Promise.all([pathsTo(head), pathsTo(target.commit)]);
  return { changed, conflicts: overlaps(changed, theirs) ? (await objects.merge(target.commit, head)).conflicts : [] };
}

/** A path overlaps itself, and a file overlaps a folder of the same name. */
function overlaps(ours: string[], theirs: string[]): boolean {
  return overlappingPairs([{ changed: ours }, { changed: theirs }]).length > 0;
}

function overlappingPairs<T extends { changed: string[] }>(trees: T[]): [T, T][] {
  const byPath = new Map<string, number[]>();
  for (const [index, { changed }] of trees.entries()) {
    for (const path of changed) byPath.set(path, [...(byPath.get(path) ?? []), index]);
  }
  const pairs = new Map<number, [T, T]>();
  for (const [index, tree] of trees.entries()) {
    for (const other of new Set(tree.changed.flatMap(withFolders).flatMap((path) => byPath.get(path) ?? []))) {
      const partner = trees[other];
      const key = Math.min(index, other) * trees.length + Math.max(index, other);
      if (partner && other !== index && !pairs.has(key)) pairs.set(key, [tree, partner]);
    }
  }
  return [...pairs.values()];
}

function withFolders(path: string): string[] {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"));
}

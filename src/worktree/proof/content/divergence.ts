import type { Commit, Sides } from "./history.ts";
import type { Objects } from "./objects.ts";

/** How a tree's HEAD and a target's tip have parted. */
export interface Divergence extends Sides {
  head: string;
  tip: string;
  /** The merge bases of one of the own commits with the target: none, one, or several after criss-cross merges. */
  forksOf: (commit: string) => Promise<string[]>;
}

export async function diverge({ sides, newest }: Objects, head: string, tip: string): Promise<Divergence> {
  const { own, theirs } = await sides(head, tip);
  const shared = new Map<string, string[]>();
  for (const { id, parents } of own) {
    shared.set(id, [...new Set(parents.flatMap((parent) => shared.get(parent) ?? [parent]))]);
  }
  return { head, tip, own, theirs, forksOf: (commit) => newest(...(shared.get(commit) ?? [commit])) };
}

/** `ancestor` and those of `commits` that descend from it. */
export function descendantsOf(ancestor: string, commits: Commit[]): Set<string> {
  const found = new Set([ancestor]);
  for (const { id, parents } of commits) if (parents.some((parent) => found.has(parent))) found.add(id);
  return found;
}

/** One commit to measure from: the only base, or several merged into one, as git does for a criss-cross merge. */
export async function joinBases({ merge, graft }: Objects, [first, ...others]: [string, ...string[]]): Promise<string> {
  let joined = first;
  for (const other of others) joined = await graft((await merge(joined, other)).tree, joined, other);
  return joined;
}

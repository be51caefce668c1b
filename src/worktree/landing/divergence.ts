import type { Commit, Objects } from "./objects.ts";

/** How a tree's HEAD and a target's tip have parted. Both lists put parents before children. */
export interface Divergence {
  head: string;
  tip: string;
  /** The commits that only HEAD has. */
  own: Commit[];
  /** The commits that only the target has. */
  theirs: Commit[];
  /** The merge bases of one of the own commits with the target: none, one, or several after criss-cross merges. */
  forksOf: (commit: string) => Promise<string[]>;
}

export async function diverge({ scratch, commits, newest }: Objects, head: string, tip: string): Promise<Divergence> {
  const args = ["rev-list", "--left-right", "--topo-order", "--reverse", "--no-commit-header", "--format=%m %H %T %P"];
  const listing = await scratch.read([...args, `${tip}...${head}`, "--"]);
  const own: Commit[] = [];
  const theirs: Commit[] = [];
  for (const line of listing.split("\n").slice(0, -1)) {
    const id = line.slice(2, 2 + head.length);
    let commit = commits.get(id);
    if (!commit) {
      // A copy, because a slice of the listing would keep all of it in memory.
      const [copy = "", tree = "", ...parents] = Buffer.from(line).toString("latin1", 2).trimEnd().split(" ");
      commits.set(copy, (commit = { id: copy, tree, parents }));
    }
    (line.startsWith(">") ? own : theirs).push(commit);
  }
  return { head, tip, own, theirs, forksOf: forkFinder(newest, own) };
}

function forkFinder(newest: Objects["newest"], own: Commit[]): Divergence["forksOf"] {
  const shared = new Map<string, string[]>();
  for (const { id, parents } of own) {
    shared.set(id, [...new Set(parents.flatMap((parent) => shared.get(parent) ?? [parent]))]);
  }
  return (commit) => newest(...(shared.get(commit) ?? [commit]));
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

// Lists the commits on which trees and their target differ. One walk serves all the trees that ask at about one time.
import { gitFailure } from "../../../git/failure.ts";
import type { Scratch } from "../../../git/scratch.ts";
import { batched, memoize } from "../memo.ts";

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
}

/** Both lists put parents before children. */
export interface Sides {
  /** The commits that only HEAD has. */
  own: Commit[];
  /** The commits that only the target has. Empty when there is nothing to look for in them. */
  theirs: Commit[];
}

export function historyReader(scratch: Scratch): (head: string, tip: string) => Promise<Sides> {
  const listSince = memoize((tip: string, ...floor: string[]) => list(scratch, [tip], floor));

  const readerFor = memoize((tip: string) =>
    batched(async (heads): Promise<Sides[]> => {
      const allOwn = await list(scratch, heads, [tip]);
      const branches = heads.map((head) => {
        const reached = ancestorsAmong(allOwn, [head]);
        const own = allOwn.filter(({ id }) => reached.delete(id));
        return { own, forks: own.length > 0 ? [...reached].sort() : [] };
      });
      const allForks = [...new Set(branches.flatMap(({ forks }) => forks))];
      const recent = allForks.length > 0 ? await listSince(tip, ...(await commonAncestor(scratch, allForks))) : [];
      const after = memoize((...forks: string[]) => {
        const shared = ancestorsAmong(recent, forks);
        return recent.filter(({ id }) => !shared.has(id));
      });
      return branches.map(({ own, forks }) => ({ own, theirs: forks.length > 0 ? after(...forks) : [] }));
    }),
  );
  return (head, tip) => readerFor(tip)(head);
}

async function list(scratch: Scratch, tips: string[], floor: string[]): Promise<Commit[]> {
  const args = ["rev-list", "--stdin", "--topo-order", "--reverse", "--no-commit-header", "--format=%H %T %P"];
  const listing = await scratch.read(args, [...tips, ...floor.map((id) => `^${id}`), ""].join("\n"));
  return listing
    .split("\n")
    .slice(0, -1)
    .map((line) => {
      const [id = "", tree = "", ...parents] = line.trimEnd().split(" ");
      return { id, tree, parents };
    });
}

/** One commit below all of these, or none if they are unrelated. */
async function commonAncestor(scratch: Scratch, commits: string[]): Promise<string[]> {
  if (commits.length === 1) return commits;
  const args = ["merge-base", "--octopus", ...commits];
  const result = await scratch.run(args);
  if (result.status > 1) throw gitFailure(args, result);
  return result.status === 0 ? [result.stdout.toString().trim()] : [];
}

/** `tips`, their ancestors among `commits`, and the parents of those. */
function ancestorsAmong(commits: Commit[], tips: string[]): Set<string> {
  const found = new Set(tips);
  for (const { id, parents } of commits.toReversed())
    if (found.has(id)) for (const parent of parents) found.add(parent);
  return found;
}

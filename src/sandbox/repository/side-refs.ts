// Every ref but the tree's branch. The host's are passed in; the agent's come out only under a name of rimz's own.
import type { Agreement } from "./agreement.ts";
import { changeRefs, type Git, linesOf, type View } from "./sides.ts";

/** The branches, tags and stashes that the agent made or moved, by the refs that will keep them. */
export async function sideRefsOf(git: Git, own: View, agreed: Agreement): Promise<Map<string, string>> {
  const changed = [...own.refs].filter(
    ([ref, id]) => /^refs\/(heads|tags)\//.test(ref) && ref !== agreed.position.branch && id !== agreed.given[ref],
  );
  const stashes = own.refs.has("refs/stash")
    ? linesOf(await git(["rev-list", "--walk-reflogs", "refs/stash", "--"]))
    : [];
  return new Map([
    ...changed.map(([ref, id]) => [agreed.keptUnder + ref.slice("refs".length), id] as const),
    ...stashes.map((id, number) => [`${agreed.keptUnder}/stash/${number}`, id] as const),
  ]);
}

/** Mirrors them in the real repository, and tells whether it now keeps anything. */
export async function keepSideRefs(git: Git, real: View, { keptUnder }: Agreement, side: Map<string, string>) {
  const kept = [...real.refs.keys()].filter((ref) => ref.startsWith(`${keptUnder}/`));
  const mirrored = kept.filter((ref) => !ref.startsWith(`${keptUnder}/rescued/`));
  const stale = [...mirrored, ...side.keys()].filter((ref) => real.refs.get(ref) !== side.get(ref));
  await changeRefs(git, new Map(stale.map((ref) => [ref, side.get(ref)])));
  return side.size > 0 || kept.length > mirrored.length;
}

/** Keeps commits for good. */
export function rescue(git: Git, { keptUnder }: Agreement, commits: string[]): Promise<void> {
  return changeRefs(git, new Map(commits.map((id) => [`${keptUnder}/rescued/${id.slice(0, 12)}`, id])));
}

interface Sides {
  real: View;
  own: View;
  agreed: Agreement;
  /** The tree's branch, which moves with HEAD and the index instead. */
  branch: string | null;
}

/** Lets the agent see the trunk move on. A ref that it has changed itself stays as it is. */
export async function passOnRefs(inside: Git | undefined, { real, own, agreed, branch }: Sides) {
  const given = new Map(Object.entries(agreed.given));
  const outdated = [...new Set([...real.refs.keys(), ...given.keys()])].filter(
    (ref) =>
      ref !== branch &&
      !ref.startsWith(agreed.keptUnder) &&
      real.refs.get(ref) !== given.get(ref) &&
      (own.refs.get(ref) === given.get(ref) ||
        own.refs.get(ref) === real.refs.get(ref) ||
        ref.startsWith("refs/remotes/")) &&
      // Moving the branch that the agent has switched to would leave its files behind.
      (ref !== own.head?.branch || ref === agreed.position.branch),
  );
  if (outdated.length === 0) return { given: agreed.given, isComplete: true };
  if (!inside) return { given: agreed.given, isComplete: false };
  try {
    await changeRefs(inside, new Map(outdated.map((ref) => [ref, real.refs.get(ref)])));
  } catch {
    // A name of the agent's may be in the way. Stale refs are no reason to hold its commits back.
    return { given: agreed.given, isComplete: true };
  }
  for (const ref of outdated) {
    const id = real.refs.get(ref);
    if (id) given.set(ref, id);
    else given.delete(ref);
  }
  return { given: Object.fromEntries(given), isComplete: true };
}

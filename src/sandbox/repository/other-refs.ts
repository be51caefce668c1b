// Every ref but the tree's branch. The host's are passed in; the agent's come out only under a name of rimz's own.
import { changeRefs, linesOf, type RunGit, type Snapshot } from "./repo-access.ts";
import type { SyncState } from "./sync-state.ts";

/** The branches, tags and stashes that the agent made or moved, by the refs that will keep them. */
export async function otherRefsOf(git: RunGit, own: Snapshot, synced: SyncState): Promise<Map<string, string>> {
  const changed = [...own.refs].filter(
    ([ref, id]) => /^refs\/(heads|tags)\//.test(ref) && ref !== synced.position.branch && id !== synced.given[ref],
  );
  const stashes = own.refs.has("refs/stash")
    ? linesOf(await git(["rev-list", "--walk-reflogs", "refs/stash", "--"]))
    : [];
  return new Map([
    ...changed.map(([ref, id]) => [synced.keptUnder + ref.slice("refs".length), id] as const),
    ...stashes.map((id, number) => [`${synced.keptUnder}/stash/${number}`, id] as const),
  ]);
}

/** Mirrors them in the real repository, and tells whether it now keeps anything. */
export async function keepOtherRefs(
  git: RunGit,
  real: Snapshot,
  { keptUnder }: SyncState,
  others: Map<string, string>,
) {
  const kept = [...real.refs.keys()].filter((ref) => ref.startsWith(`${keptUnder}/`));
  const mirrored = kept.filter((ref) => !ref.startsWith(`${keptUnder}/rescued/`));
  const stale = [...mirrored, ...others.keys()].filter((ref) => real.refs.get(ref) !== others.get(ref));
  await changeRefs(git, new Map(stale.map((ref) => [ref, others.get(ref)])));
  return others.size > 0 || kept.length > mirrored.length;
}

/** Keeps commits for good. */
export function rescue(git: RunGit, { keptUnder }: SyncState, commits: string[]): Promise<void> {
  return changeRefs(git, new Map(commits.map((id) => [`${keptUnder}/rescued/${id.slice(0, 12)}`, id])));
}

interface BothRepositories {
  real: Snapshot;
  own: Snapshot;
  synced: SyncState;
  /** The tree's branch, which moves with HEAD and the index instead. */
  branch: string | null;
}

/** Lets the agent see the trunk move on. A ref that it has changed itself stays as it is. */
export async function passOnRefs(inside: RunGit | undefined, { real, own, synced, branch }: BothRepositories) {
  const given = new Map(Object.entries(synced.given));
  const outdated = [...new Set([...real.refs.keys(), ...given.keys()])].filter(
    (ref) =>
      ref !== branch &&
      !ref.startsWith(synced.keptUnder) &&
      real.refs.get(ref) !== given.get(ref) &&
      (own.refs.get(ref) === given.get(ref) ||
        own.refs.get(ref) === real.refs.get(ref) ||
        ref.startsWith("refs/remotes/")) &&
      // Moving the branch that the agent has switched to would leave its files behind.
      (ref !== own.head?.branch || ref === synced.position.branch),
  );
  if (outdated.length === 0) return { given: synced.given, isComplete: true };
  if (!inside) return { given: synced.given, isComplete: false };
  try {
    await changeRefs(inside, new Map(outdated.map((ref) => [ref, real.refs.get(ref)])));
  } catch {
    // A name of the agent's may be in the way. Stale refs are no reason to hold its commits back.
    return { given: synced.given, isComplete: true };
  }
  for (const ref of outdated) {
    const id = real.refs.get(ref);
    if (id) given.set(ref, id);
    else given.delete(ref);
  }
  return { given: Object.fromEntries(given), isComplete: true };
}

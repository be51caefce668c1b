// Replays the target's history over the paths of a claim, to find the few commits that could hold it.
import { basename } from "node:path";
import { descendantsOf, type Divergence } from "./divergence.ts";
import { ABSENT, type Change, type Objects, type Version } from "./objects.ts";

/** The work between two commits, which a target may or may not hold. */
export interface Claim {
  from: string;
  to: string;
  /** Only a commit that is, or descends from, every one of these counts. The first is a fork. */
  notBefore: [string, ...string[]];
}

export interface Candidate {
  commit: string;
  /** Undefined for the fork, where the replay starts. */
  parent: string | undefined;
  state: State;
}

/** For each claimed path that the target has touched: where it now keeps that file, if anywhere, and in which version. */
type State = ReadonlyMap<string, ReadonlyMap<string, Version>>;

/** Commits diffed at a time: the witness is usually early, so the rest may never be needed. */
const PAGE = 2000;

/** Oldest first, and only where a claimed path changed and none is still as the work found it. */
export async function* candidatesFor(
  objects: Objects,
  { theirs }: Divergence,
  claim: Claim,
  changes: Change[],
): AsyncGenerator<Candidate> {
  const [fork] = claim.notBefore;
  const lineages = claim.notBefore.map((commit) => descendantsOf(commit, theirs));
  const isAfterFork = (commit: string) => lineages[0]?.has(commit);
  const steps = theirs.flatMap(({ id, parents }) => {
    const parent = parents.find(isAfterFork);
    return parent ? [{ id, parent }] : [];
  });
  steps.unshift({ id: fork, parent: claim.from });

  const apply = follower(changes);
  const untouched: State = new Map();
  const states = new Map<string, State>();
  const offered = new Set<State>();
  for (let start = 0; start < steps.length; start += PAGE) {
    const page = steps.slice(start, start + PAGE);
    const diffs = await Promise.all(page.map(({ id, parent }) => objects.changes(parent, id)));
    for (const [index, { id, parent }] of page.entries()) {
      const state = apply(states.get(parent) ?? untouched, diffs[index] ?? []);
      states.set(id, state);
      if (offered.has(state) || !lineages.every((lineage) => lineage.has(id))) continue;
      offered.add(state);
      if (changes.every((change) => mayHold(state, change))) {
        yield { commit: id, parent: id === fork ? undefined : parent, state };
      }
    }
  }
}

function mayHold(state: State, { path, before, after }: Change): boolean {
  const homes = state.get(path);
  if (!homes) return false;
  return after === ABSENT ? !homes.has(path) : [...homes.values()].some((version) => version !== before);
}

/** Applies a commit's diff to the claimed paths. It returns the same state unless the commit matters to them. */
function follower(claimed: Change[]) {
  /** The claims that each path has been a home to, on any line of the history. */
  const watched = new Map(claimed.map((claim) => [claim.path, new Set([claim])]));
  const newFiles = new Map(claimed.filter(({ before }) => before === ABSENT).map((claim) => [claim.after, claim]));
  const watch = (path: string, claim: Change) => watched.set(path, new Set(watched.get(path)).add(claim));

  return (state: State, diff: Change[]): State => {
    let next: Map<string, ReadonlyMap<string, Version>> | undefined;
    for (const change of diff) {
      // A new file follows its folder when the target renames that.
      const twin = change.before === ABSENT && newFiles.get(change.after);
      if (twin) watch(change.path, twin);
      for (const claim of watched.get(change.path) ?? []) {
        const homes = new Map((next ?? state).get(claim.path));
        if (change.after !== ABSENT) homes.set(change.path, change.after);
        else homes.delete(change.path);
        const mayHaveMoved = change.after === ABSENT && claim.before !== ABSENT && claim.after !== ABSENT;
        for (const heir of mayHaveMoved ? heirsOf(change, diff) : []) {
          watch(heir.path, claim);
          homes.set(heir.path, heir.after);
        }
        (next ??= new Map(state)).set(claim.path, homes);
      }
    }
    return next ?? state;
  };
}

/** Where a deleted file may have gone. Too many guesses only cost time: the trial merge decides. */
function heirsOf(deleted: Change, diff: Change[]): Change[] {
  const added = diff.filter(({ before }) => before === ABSENT);
  const alike = added.filter(
    ({ path, after }) => after === deleted.before || basename(path) === basename(deleted.path),
  );
  return alike.length > 0 ? alike : added;
}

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
  /** The target's version of each claimed path that it has touched. */
  versions: ReadonlyMap<string, Version>;
}

/** The version of a path whose file the target may keep under another name. */
const MOVED: Version = "moved";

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
  const states = new Map<string, Candidate["versions"]>();
  const offered = new Set<Candidate["versions"]>();
  for (let start = 0; start < steps.length; start += PAGE) {
    const page = steps.slice(start, start + PAGE);
    const diffs = await Promise.all(page.map(({ id, parent }) => objects.changes(parent, id)));
    for (const [index, { id, parent }] of page.entries()) {
      const versions = apply(states.get(parent) ?? new Map(), diffs[index] ?? []);
      states.set(id, versions);
      if (offered.has(versions) || !lineages.every((lineage) => lineage.has(id))) continue;
      offered.add(versions);
      if (changes.every(({ path, before }) => (versions.get(path) ?? before) !== before))
        yield { commit: id, parent: id === fork ? undefined : parent, versions };
    }
  }
}

/** Applies a commit's diff to the claimed paths. It returns the same map unless the commit matters to them. */
function follower(claimed: Change[]) {
  const paths = new Set(claimed.map(({ path }) => path));
  const newFiles = new Map(claimed.filter(({ before }) => before === ABSENT).map(({ path, after }) => [after, path]));
  const heirs = new Set<string>();

  return (versions: Candidate["versions"], diff: Change[]): Candidate["versions"] => {
    let next: Map<string, Version> | undefined;
    for (const change of diff) {
      const { path, before, after } = change;
      const twin = before === ABSENT ? newFiles.get(after) : undefined;
      if (!twin && !paths.has(path) && !heirs.has(path)) continue;
      next ??= new Map(versions);
      if (twin && !next.get(twin)) next.set(twin, MOVED);
      if (paths.has(path)) next.set(path, after);
      if (after === ABSENT) for (const heir of heirsOf(change, diff)) heirs.add(heir);
    }
    return next ?? versions;
  };
}

/** Where a deleted file may have gone. Too many guesses only cost time: the trial merge decides. */
function heirsOf(deleted: Change, diff: Change[]): string[] {
  const added = diff.filter(({ before }) => before === ABSENT);
  const alike = added.filter(
    ({ path, after }) => after === deleted.before || basename(path) === basename(deleted.path),
  );
  return (alike.length > 0 ? alike : added).map(({ path }) => path);
}

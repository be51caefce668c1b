// What rimz itself has landed. A merge driver or a squash can blur the proof by content, and this record needs none.
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { statePath } from "../tree/context.ts";
import { CommitId } from "../tree/marker.ts";

const LandingRecord = v.object({
  /** The full name of the branch, and its commits before and after. */
  destination: v.string(),
  from: CommitId,
  to: CommitId,
  /** What the trees went on top of, which is past `from` if a remote's commits came along. */
  onto: v.optional(CommitId),
  pushed: v.boolean(),
  /** `commit` is what a tree's `head` became. */
  trees: v.array(v.object({ name: v.string(), id: v.string(), head: CommitId, commit: CommitId })),
});
export type LandingRecord = v.InferOutput<typeof LandingRecord>;

export const landingsFormat = recordFormat("record of landings", 1, v.object({ landings: v.array(LandingRecord) }));

/** An older landing is left to the proof by content. */
const LANDINGS_KEPT = 200;

const pathOf = (repo: Repository) => statePath(repo, "landings.json");

/** Oldest first. Each is written before its destination moves, so it counts only while that contains its commits. */
export function readLandings(repo: Repository): LandingRecord[] {
  return landingsFormat.tryRead(pathOf(repo))?.landings ?? [];
}

/** It needs the merge lock. */
export function recordLanding(repo: Repository, landing: LandingRecord): void {
  const earlier = landingsFormat.read(pathOf(repo))?.landings ?? [];
  landingsFormat.write(pathOf(repo), { landings: [...earlier, landing].slice(-LANDINGS_KEPT) });
}

/** It needs the merge lock. */
export function renameDestination(repo: Repository, from: string, to: string): void {
  const landings = readLandings(repo);
  const moved = landings.filter(({ destination }) => destination === from);
  for (const landing of moved) landing.destination = to;
  if (moved.length > 0) landingsFormat.write(pathOf(repo), { landings });
}

// The marker is the whole of rimz's claim on a tree: nothing is ever deleted without one.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";
import { MARKER_FILE } from "../../git/trust.ts";

export const CommitId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40}([0-9a-f]{24})?$/));
const Name = v.pipe(v.string(), v.regex(/^[^./\0][^/\0]*$/));

export const MarkerSchema = v.object({
  name: Name,
  /** The name as it was written, with its slashes. Without it, the branch tells how. */
  written_name: v.optional(v.string()),
  /** It has had another name, under which a room may still have records of it. */
  renamed: v.optional(v.boolean()),
  /** Tells this tree from a later one of the same name. It survives a restore, and is new for each user of a slot. */
  id: v.string(),
  /** Null for a pool slot, which is detached. */
  branch: v.nullable(v.string()),
  /** The base as people write it. Null when the tree was cut from a tag or a commit. */
  base_branch: v.nullable(v.string()),
  /** The same as a full ref, which no tag can shadow. */
  base_full_ref: v.nullable(v.string()),
  base_ref: CommitId,
  from_pr: v.nullable(v.number()),
  /** The repository that the pull request was opened against. Without it, that is origin's. */
  pr_repository: v.optional(v.string()),
  /** The pull request's head when the tree was last brought to it. */
  pr_head: v.optional(CommitId),
  repo_root: v.string(),
  worktree_path: v.string(),
  created_at: v.string(),
  /** `building` until the files are in place, then `preparing` until the hook has run. */
  phase: v.picklist(["building", "preparing", "ready"]),
  /** The branch is older than the tree, and is never deleted with it. */
  adopted_branch: v.boolean(),
  /** The tree began as someone else's pull request, so nothing in it may be run unasked. */
  untrusted: v.boolean(),
  /** The pull request is from the repository itself, or the user has trusted it. */
  vouched: v.optional(v.boolean()),
  /** The lines of `--include-file`, which stand in for .worktreeinclude. */
  include: v.optional(v.array(v.string())),
  generated_name: v.boolean(),
  pool: v.boolean(),
  /** A checkout of rimz's own, in which checks run. It is not listed, and nobody works in it. */
  scratch: v.optional(v.boolean()),
  port: v.nullable(v.number()),
});

export type Marker = v.InferOutput<typeof MarkerSchema>;

export const markerFormat = recordFormat("marker", 1, MarkerSchema);

/** Such a tree gets no seed or link, and no hook runs in it. */
export function isStrangers({ untrusted, vouched }: Marker): boolean {
  return untrusted && !vouched;
}

export function readMarker(adminDir: string): Marker | undefined {
  return markerFormat.read(join(adminDir, MARKER_FILE));
}

/** Stores a change to a tree's marker. The caller holds the tree's lock. */
export function updateMarker<T extends { adminDir: string; marker: Marker }>(tree: T, change: Partial<Marker>): T {
  const marker = { ...tree.marker, ...change };
  if (!isDeepStrictEqual(marker, tree.marker)) markerFormat.write(join(tree.adminDir, MARKER_FILE), marker);
  return { ...tree, marker };
}

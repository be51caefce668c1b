// The last state that the real and the private repository agreed on. It tells which of them has moved since.
import { join } from "node:path";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";
import { workFolder } from "../paths.ts";

const BranchStateSchema = v.object({
  /** The tree's own branch, as a full ref: the only one that an agent can move. */
  branch: v.nullable(v.string()),
  tip: v.nullable(v.string()),
  /** HEAD's commit, while HEAD is anywhere but on that branch. */
  detached: v.nullable(v.string()),
});

const SyncStateSchema = v.object({
  position: BranchStateSchema,
  /** A digest of the index. */
  index: v.string(),
  /** The real repository's refs, as the private one was given them. */
  given: v.record(v.string(), v.string()),
  /** Where the real repository keeps the agent's other branches, tags and stashes, and whether it has any. */
  keptUnder: v.string(),
  hasKept: v.boolean(),
  /** The state of both sides' files, or empty if there is more to do even when those have not changed. */
  stamp: v.string(),
});

export type BranchState = v.InferOutput<typeof BranchStateSchema>;
export type SyncState = v.InferOutput<typeof SyncStateSchema>;

export const syncStateFormat = recordFormat("confinement agreement", 1, SyncStateSchema);

export const syncStatePath = (adminDir: string) => join(workFolder(adminDir), "agreement.json");

export function keptRefsOf(adminDir: string): string | undefined {
  const state = syncStateFormat.read(syncStatePath(adminDir));
  return state?.hasKept ? state.keptUnder : undefined;
}

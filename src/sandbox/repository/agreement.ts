// The last state that the real and the private repository agreed on. It tells which of them has moved since.
import { join } from "node:path";
import * as v from "valibot";
import { recordFormat } from "../../base/records.ts";
import { workFolder } from "../site.ts";

const PositionSchema = v.object({
  /** The tree's own branch, as a full ref: the only one that an agent can move. */
  branch: v.nullable(v.string()),
  tip: v.nullable(v.string()),
  /** HEAD's commit, while HEAD is anywhere but on that branch. */
  detached: v.nullable(v.string()),
});

const AgreementSchema = v.object({
  position: PositionSchema,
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

export type Position = v.InferOutput<typeof PositionSchema>;
export type Agreement = v.InferOutput<typeof AgreementSchema>;

export const agreementFormat = recordFormat("confinement agreement", 1, AgreementSchema);

export const agreementPath = (adminDir: string) => join(workFolder(adminDir), "agreement.json");

export function keptRefsOf(adminDir: string): string | undefined {
  const agreement = agreementFormat.read(agreementPath(adminDir));
  return agreement?.hasKept ? agreement.keptUnder : undefined;
}

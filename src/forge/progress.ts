// How far a pull request has come, in the same words for every forge.
import * as v from "valibot";

export const Progress = v.object({
  number: v.number(),
  url: v.string(),
  state: v.picklist(["open", "closed", "merged"]),
  draft: v.boolean(),
  /** Its name on the forge. */
  branch: v.string(),
  target: v.string(),
  /** The commit that `ci` speaks of. */
  head: v.string(),
  ci: v.nullable(v.picklist(["passed", "failed", "running"])),
  review: v.nullable(v.picklist(["approved", "changes-requested"])),
});
export type Progress = v.InferOutput<typeof Progress>;

export interface Listed extends Progress {
  /** The path of the repository that has the branch, such as `owner/app`. Null once that is deleted. */
  source: string | null;
  createdAt: string;
}

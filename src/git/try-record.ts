// What `worktree try` leaves behind: where the main checkout belongs while it shows a tree's commit.
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { recordFormat } from "../base/records.ts";
import { shellLine } from "../base/text.ts";
import { shortRef } from "./queries.ts";

const TrySchema = v.object({
  name: v.string(),
  commit: v.string(),
  /** The full name of the branch that was left, or the commit if HEAD was detached. */
  left: v.string(),
  /** The commit is a pull request's or a confined tree's. */
  foreign: v.boolean(),
  /** The user has switched to a branch by hand, and the record serves only `try --back`. */
  ended: v.boolean(),
});

export type Try = v.InferOutput<typeof TrySchema>;

export const tryFormat = recordFormat("try record", 1, TrySchema);

type HasCommonDir = { commonDir: string };

export const tryPath = ({ commonDir }: HasCommonDir) => join(commonDir, "rimz/try.json");

export function currentTry(repo: HasCommonDir): Try | undefined {
  const record = tryFormat.read(tryPath(repo));
  return record?.ended ? undefined : record;
}

/** The revision that stands for the main checkout's HEAD. */
export function mainHead(repo: HasCommonDir): string {
  return currentTry(repo)?.left ?? "HEAD";
}

export function leftBranchIsGone({ root }: { root: string }, { name, left }: Try): RimzError {
  return new RimzError(
    "NOT_FOUND",
    `the main checkout left \`${shortRef(left)}\` to try ${name}, and that branch is gone`,
    `end the try with \`${shellLine(["git", "-C", root, "switch"])} BRANCH\``,
  );
}

import { RimzError } from "../../base/errors.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { runGitScript } from "./git-script.ts";

const FLAGS = "-q --ff --no-squash --commit --no-edit --no-gpg-sign --no-verify-signatures --no-overwrite-ignore";

/** Merges a branch into a clean tree. Returns the files that conflict, and then `commitWork` concludes the merge. */
export async function mergeIntoTree(
  context: Context,
  tree: Tree,
  { name, commit }: { name: string; commit: string },
): Promise<string[]> {
  const output: Buffer[] = [];
  const failure = await runGitScript(context, tree, {
    lines: [
      `git merge ${FLAGS} --no-rerere-autoupdate -m "$1" ${commit} >&2 || git rev-parse -q --verify MERGE_HEAD >&2`,
      "git diff-files -z --name-only --diff-filter=U",
    ],
    message: `Merge ${name}`,
    onOutput: (bytes) => output.push(bytes),
  });
  if (failure) throw new RimzError("GIT_FAILED", `${name} could not be merged in: ${failure}`, "fix that, and retry");
  return [...new Set(Buffer.concat(output).toString().split("\0").slice(0, -1))];
}

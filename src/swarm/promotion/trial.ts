import { gitFailure } from "../../git/failure.ts";
import type { Git } from "../../git/run.ts";

/** Merges two commits in the object store alone. */
export async function tryMerge(git: Git, ours: string, theirs: string) {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const result = await git.run(args);
  const [tree, ...paths] = result.stdout.toString().split("\0").filter(Boolean);
  if (!tree || result.status > 1) throw gitFailure(args, result);
  // Some conflicts, such as a folder renamed two ways, belong to no one file.
  return { tree, conflicts: result.status === 0 || paths.length > 0 ? paths : ["the layout of folders"] };
}

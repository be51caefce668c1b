import { gitFailure } from "../../git/failure.ts";
import type { Git } from "../../git/run.ts";

interface Trial {
  /** The git tree that results. */
  snapshot: string;
  conflicts: string[];
}

/** Merges two commits in the object store alone. */
export async function tryMerge(git: Git, ours: string, theirs: string): Promise<Trial> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const result = await git.run(args);
  const [snapshot, ...paths] = result.stdout.toString().split("\0").filter(Boolean);
  if (!snapshot || result.status > 1) throw gitFailure(args, result);
  // Some conflicts, such as a folder renamed two ways, belong to no one file.
  return { snapshot, conflicts: result.status === 0 || paths.length > 0 ? paths : ["the layout of folders"] };
}

export async function addsNothing(git: Git, ours: string, { snapshot, conflicts }: Trial): Promise<boolean> {
  return conflicts.length === 0 && snapshot === (await git.text(["rev-parse", `${ours}^{tree}`]));
}

// NAME, for the commands in which leaving it out means the tree that you stand in.
import { RimzError } from "../../base/errors.ts";
import type { Repository } from "../../git/repository.ts";
import { enclosingTree } from "../../worktree/tree/trees.ts";

export const TREE_ARG = {
  describe: "Its name or its branch; by default the tree that you stand in",
  takes: "optional",
  complete: "tree",
} as const;

/** For a command that changes nothing, and so finds its tree `loosely`. */
export const LOOSE_TREE_ARG = {
  ...TREE_ARG,
  describe: "Its name, its branch, or a unique part of either; by default the tree that you stand in",
} as const;

export function nameOrHere(repo: Repository, name: string | undefined): string {
  const meant = name ?? enclosingTree(repo)?.name;
  if (meant !== undefined) return meant;
  throw new RimzError(
    "USAGE",
    "this command needs NAME, since you do not stand in a tree of rimz's",
    "`rimz worktree list` shows the trees",
  );
}

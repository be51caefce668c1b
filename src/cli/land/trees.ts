// The trees that `check`, `land` and `worktree update` are aimed at.
import { RimzError } from "../../base/errors.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { enclosingTree, findTree, type Tree } from "../../worktree/tree/trees.ts";

export const TREES_ARG = {
  describe: "Names or branches; by default the tree that you stand in",
  takes: "many",
  complete: "tree",
} as const;

export async function namedTrees({ repo }: Context, names: string[], hint: string): Promise<Tree[]> {
  const wanted = names.length > 0 ? names : [enclosingTree(repo)?.name ?? []].flat();
  const trees = await Promise.all(wanted.map((name) => findTree(repo, name)));
  const chosen = trees.filter(({ marker }) => !marker.scratch);
  if (chosen.length === 0) throw new RimzError("USAGE", "no tree is named, and you do not stand in one", hint);
  return [...new Map(chosen.map((tree) => [tree.name, tree])).values()];
}

export function requireNamesOrAll(names: string[], all: boolean, flag = "--all"): void {
  if (all && names.length > 0) throw new RimzError("USAGE", `${flag} takes no names`, "leave one or the other out");
}

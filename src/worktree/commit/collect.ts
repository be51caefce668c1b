import { RimzError } from "../../base/errors.ts";
import type { Repository } from "../../git/repository.ts";
import { collectWork } from "../../sandbox/collect.ts";
import type { Tree } from "../tree/trees.ts";

/** Returns once whatever was committed or staged in isolation can be read in the tree. */
export async function requireCollected({ commonDir }: Repository, tree: Tree): Promise<void> {
  const { problem } = await collectWork({ ...tree, commonDir });
  if (problem) throw new RimzError("TREE_KEPT", problem, "fix that, and try again");
}

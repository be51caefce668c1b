import { messageOf } from "../../base/errors.ts";
import { type RawPath, toText } from "../../git/raw-paths.ts";
import type { Context } from "../tree/context.ts";
import { regenerableFolders } from "../tree/regenerable.ts";
import type { Condition, ListedTree } from "../tree/trees.ts";
import { type Inventory, takeInventory } from "./inventory.ts";
import { findNestedWork } from "./nested.ts";
import * as reasons from "./reasons.ts";
import { readStagedOnly, uncommittedPaths } from "./status.ts";

export interface Contents {
  /** Absent if git could not take one. */
  inventory?: Inventory;
  keeps: reasons.Keep[];
}

interface Examination {
  condition: Condition;
  /** Nobody is in the tree, so git may store what it learns in the index and be quicker next time. */
  idle?: boolean;
  /** Inner repositories may have been set up to make git run something, so none is opened. */
  distrustNested?: boolean;
  /** Repositories that a deeper search has found. */
  repositories?: RawPath[];
}

/** What the tree's files hold, and the reasons that they give to keep it. */
export async function examineContents(
  { repo, config }: Context,
  tree: ListedTree,
  { condition, idle, distrustNested, repositories = [] }: Examination,
): Promise<Contents> {
  const isRegenerable = regenerableFolders(config);
  try {
    const inventory =
      condition === "missing"
        ? { ...(await readStagedOnly(tree)), precious: [], repositories: [], regenerable: [] }
        : await takeInventory({ ...tree, idle }, isRegenerable);
    inventory.repositories = [...new Set([...inventory.repositories, ...repositories])];
    const findings = distrustNested ? [] : await findNestedWork(repo, tree, inventory.repositories, isRegenerable);
    return {
      inventory,
      keeps: [...reasons.dirty(tree, uncommittedPaths(inventory).map(toText)), ...reasons.nested(findings)],
    };
  } catch (error) {
    return {
      keeps: [...reasons.unknown(`cannot be examined: ${messageOf(error)}`, "fix that, and try again")],
    };
  }
}

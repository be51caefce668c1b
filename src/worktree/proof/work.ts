import { branchRef, type Checkout } from "../../git/queries.ts";
import type { ListedTree } from "../tree/trees.ts";
import type { Work } from "./judge.ts";

/** The question for the landing proof about a tree's live HEAD. */
export function workOf(
  { marker }: ListedTree,
  checkout: Pick<Checkout, "head" | "branch"> | undefined,
): Work | undefined {
  if (!marker || !checkout?.head) return undefined;
  const branches = [marker.branch, checkout.branch].flatMap((branch) => (branch === null ? [] : branchRef(branch)));
  // A tree that has switched to its base is standing on the target, which is not its own to lose.
  const ownRefs = branches.filter((ref) => ref !== marker.base_full_ref);
  return { head: checkout.head, baseRefName: marker.base_full_ref, baseCommit: marker.base_ref, ownRefs };
}

import { type Returned, returnSlot } from "./pool/return.ts";
import { type Removal, removeTree } from "./remove/remove.ts";
import type { Context } from "./tree/context.ts";
import type { Tree } from "./tree/trees.ts";
import { expireSaved } from "./undo/expiry.ts";

export type Reclaimed = Removal | Returned;

/** The check that follows a tree's last pane or an unattended run. A slot goes back to the pool. */
export async function reclaimTree(context: Context, tree: Tree): Promise<Reclaimed> {
  await expireSaved(context);
  return tree.marker.pool ? returnSlot(context, tree, { automatic: true }) : removeTree(context, tree);
}

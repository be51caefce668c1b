import type { Context } from "./context.ts";
import { type Returned, returnSlot } from "./pool/return.ts";
import { type Removal, removeTree } from "./remove.ts";
import type { Tree } from "./trees.ts";
import { expireSaved } from "./undo/expiry.ts";

export type Reclaimed = Removal | Returned;

/** The check that follows a tree's last pane or an unattended run. A slot goes back to the pool. */
export async function reclaimTree(context: Context, tree: Tree): Promise<Reclaimed> {
  await expireSaved(context);
  return tree.marker.pool ? returnSlot(context, tree, { automatic: true }) : removeTree(context, tree);
}

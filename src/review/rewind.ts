// A rewind that first asks the room whether an agent is at work in the tree.
import { RimzError } from "../base/errors.ts";
import { panesOf, whoIsBusy } from "../land/panes.ts";
import { rewindTree, type Rewound } from "../worktree/checkpoints/rewind.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";

/** With no `id`, it goes to the newest checkpoint that differs from now. */
export function rewind(context: Context, tree: Tree, id?: string, { force = false } = {}): Promise<Rewound> {
  return rewindTree(context, tree, id, async () => {
    const busy = !force && whoIsBusy(tree, await panesOf(context));
    if (busy)
      throw new RimzError(
        "TREE_KEPT",
        `${tree.name} was not rewound: ${busy}`,
        "wait for the turn to end, or add --force",
      );
  });
}

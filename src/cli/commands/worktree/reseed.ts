import { reseedTree } from "../../../worktree/reseed.ts";
import { findUnseeded } from "../../../worktree/seed/unseeded.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { fileList } from "../../worktree/receipts.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Copy the seeds that are new or have changed into a tree, and keep those that were edited there",
  args: { name: TREE_ARG },
  examples: [["rimz worktree reseed auth", "After a key in the main checkout's .env has changed"]],
  progress: "renewing the seeds",
  async run({ args, open }) {
    const context = await open("change");
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const { added, updated, kept } = await reseedTree(context, tree);
    const heading = added.length + updated.length > 0 ? `reseeded ${tree.name}` : `nothing to copy into ${tree.name}`;
    const unseeded = tree.marker.include ? undefined : await findUnseeded(context.repo, tree.path);
    return {
      data: { name: tree.name, path: tree.path, added, updated, kept },
      text: receipt(heading, [
        ["added", fileList(added)],
        ["updated", fileList(updated)],
        ["kept", kept.length > 0 && `the tree's own ${fileList(kept)}; to replace one, delete it and reseed again`],
        ["note", unseeded && `${unseeded.detail}; run \`${unseeded.fix}\`, then reseed again`],
      ]),
    };
  },
});

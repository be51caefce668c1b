import { releaseTree } from "../../../worktree/lease.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "End a tree's lease",
  args: { name: TREE_ARG },
  flags: { "if-lease-id": { describe: "Only if this is still the lease", value: "ID" } },
  examples: [["rimz worktree release auth", "Let a sweep take it once it has landed"]],
  async run({ args, flags, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const lease = await releaseTree(context, tree, flags["if-lease-id"]);
    return {
      data: { name: tree.name, path: tree.path, released: lease ?? null },
      text: lease ? `released ${tree.name}` : `${tree.name} was not leased`,
    };
  },
});

import { diffTree } from "../../../worktree/proof/diff.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { diffResult } from "../../worktree/patch.ts";

export default command({
  summary: "Show a worktree's work against its base, committed or not",
  args: { name: { describe: "Its name, its branch, or a unique part of either", complete: "tree" } },
  flags: { stat: { describe: "Show only how much each file changed" } },
  examples: [
    ["rimz worktree diff auth --stat", "Which files an agent has touched"],
    ["rimz worktree diff auth | less", "Read all of it"],
  ],
  async run({ args, flags, open, format }) {
    const context = await open("read", { lenient: true });
    const tree = await findTree(context.repo, args.name, { loosely: true });
    return diffResult(tree.name, await diffTree(context.repo, tree, flags), { format, ...flags });
  },
});

import { plural } from "../../../base/text.ts";
import { toText } from "../../../git/raw-paths.ts";
import { approveTree, withdrawApproval } from "../../../review/approval.ts";
import { listComments } from "../../../review/comments.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { leftOutLine } from "../../worktree/checkpoints.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Approve a tree's files as they stand, for `land --approved`",
  args: { name: TREE_ARG },
  flags: { undo: { describe: "Withdraw the approval" } },
  progress: "approving",
  async run({ args, flags: { undo }, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const { name } = tree;
    if (undo) {
      await withdrawApproval(context, tree);
      return { data: { name, approved: false }, text: `${name} is not approved` };
    }
    const look = await approveTree(context, tree);
    const unsent = listComments(tree).length;
    return {
      data: { name, approved: true, checkpoint: look.id },
      text: receipt(`approved ${name}, as in checkpoint ${look.id}`, [
        leftOutLine(look.left_out.map(toText)),
        ["note", unsent > 0 && `it has ${plural(unsent, "unsent comment")}`],
        ["next", `rimz land ${name}`],
      ]),
    };
  },
});

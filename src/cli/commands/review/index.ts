import { isApproved } from "../../../review/approval.ts";
import { listComments } from "../../../review/comments.ts";
import { diffTree } from "../../../worktree/proof/diff.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { diffResult } from "../../worktree/patch.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Read a tree's work, committed or not; without a terminal, print it as a patch",
  group: "Read an agent's work, answer it line by line, and approve it",
  args: { name: LOOSE_TREE_ARG },
  async run({ args, open, format }) {
    const { repo } = await open("read", { lenient: true });
    const tree = await findTree(repo, nameOrHere(repo, args.name), { loosely: true });
    const { data, ...shown } = diffResult(tree.name, await diffTree(repo, tree), { format, stat: false });
    return data ? { data: { ...data, approved: await isApproved(repo, tree), comments: listComments(tree) } } : shown;
  },
});

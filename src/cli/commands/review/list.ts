import { plural } from "../../../base/text.ts";
import { isApproved } from "../../../review/approval.ts";
import { listComments } from "../../../review/comments.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { commentsText } from "../../review/comments.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "List a tree's unsent comments, and say whether it is approved",
  args: { name: LOOSE_TREE_ARG },
  async run({ args, open }) {
    const { repo } = await open("read", { lenient: true });
    const tree = await findTree(repo, nameOrHere(repo, args.name), { loosely: true });
    const [approved, comments] = [await isApproved(repo, tree), listComments(tree)];
    const heading = `${tree.name} is ${approved ? "" : "not "}approved, and has ${plural(comments.length, "unsent comment")}`;
    return { data: { name: tree.name, approved, comments }, text: `${heading}\n\n${commentsText(comments)}`.trimEnd() };
  },
});

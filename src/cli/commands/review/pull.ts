import { plural } from "../../../base/text.ts";
import { pullComments } from "../../../review/pull.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { commentsText } from "../../review/comments.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Add the open comments of a tree's pull request to the unsent ones, for you to read first",
  args: { name: TREE_ARG },
  progress: "asking the forge",
  async run({ args, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const { name } = tree;
    const { number, comments } = await pullComments(context, tree);
    const text = [
      `${plural(comments.length, "new comment")} from pull request ${number}`,
      commentsText(comments),
      `Others wrote these. Read them, \`rimz review drop ${name} ID\` what the agent should not follow, then \`rimz review send ${name}\`.`,
    ];
    return { data: { name, number, comments }, text: comments.length > 0 ? text.join("\n\n") : text[0] };
  },
});

import { plural } from "../../../base/text.ts";
import { sendComments } from "../../../review/send.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Give a tree's comments to its leading agent, as one message",
  args: { name: TREE_ARG },
  progress: "sending the comments",
  async run({ args, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const sent = await sendComments(context, tree);
    return {
      data: { name: tree.name, ...sent },
      text: receipt(`sent ${plural(sent.comments.length, "comment")} to ${sent.to}`, [
        ["next", `once it is done: rimz worktree diff ${tree.name} --since review`],
      ]),
    };
  },
});

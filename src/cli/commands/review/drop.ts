import { RimzError } from "../../../base/errors.ts";
import { dropComments } from "../../../review/comments.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { commentsText } from "../../review/comments.ts";

export default command({
  summary: "Drop comments before they are sent",
  args: {
    name: { describe: "The tree's name or its branch", complete: "tree" },
    id: { describe: "Their ids, as `rimz review list` shows them", takes: "many" },
  },
  async run({ args: { name, id: ids }, open }) {
    if (ids.length === 0)
      throw new RimzError("USAGE", "no comment is named", `\`rimz review list ${name}\` shows their ids`);
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, name);
    const comments = await dropComments(context, tree, ids);
    return { data: { name: tree.name, comments }, text: `dropped from ${tree.name}:\n\n${commentsText(comments)}` };
  },
});

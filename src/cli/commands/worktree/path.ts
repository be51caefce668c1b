import { workingFolder } from "../../../base/working-folder.ts";
import { incomplete } from "../../../worktree/gate/reasons.ts";
import { openToRead } from "../../../worktree/open.ts";
import { findListedTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Print a tree's path",
  args: { name: LOOSE_TREE_ARG },
  examples: [['cd "$(rimz worktree path auth)"', "Go there in this shell"]],
  async run({ args, reporter }) {
    const repo = await openToRead(workingFolder(), reporter);
    const tree = await findListedTree(repo, nameOrHere(repo, args.name), { loosely: true });
    const { name, path } = tree;
    for (const { detail, fix } of incomplete(tree)) reporter.warn(`${name} ${detail}; ${fix}`);
    return { data: { name, path }, text: path };
  },
});

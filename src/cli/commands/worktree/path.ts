import { openToRead } from "../../../worktree/open.ts";
import { findListedTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Print a worktree's path",
  args: { name: { describe: "Its name, its branch, or a unique part of either", complete: "tree" } },
  examples: [['cd "$(rimz worktree path auth)"', "Go there in this shell"]],
  async run({ args, reporter }) {
    const repo = await openToRead(".", reporter);
    const { name, path } = await findListedTree(repo, args.name, { loosely: true });
    return { data: { name, path }, text: path };
  },
});

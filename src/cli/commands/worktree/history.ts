import { ageOf } from "../../../base/duration.ts";
import { excerpt, someOf } from "../../../base/text.ts";
import { historyOf } from "../../../worktree/checkpoints/history.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { table } from "../../table.ts";
import { sizeText } from "../../worktree/checkpoints.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "List a tree's checkpoints, newest first",
  args: { name: LOOSE_TREE_ARG },
  progress: "reading the checkpoints",
  async run({ args, open }) {
    const { repo } = await open("read", { lenient: true });
    const tree = await findTree(repo, nameOrHere(repo, args.name), { loosely: true });
    const checkpoints = historyOf(tree);
    const rows = checkpoints.map(({ id, at, agent, label, prompt, change, seen, leftOut }) => [
      id,
      ageOf(at),
      agent ? `@${agent}` : "-",
      sizeText(change),
      excerpt(prompt ? `${label}: ${prompt}` : label, 70) +
        (seen ? " (last reviewed)" : "") +
        (leftOut.length > 0 ? ` (without ${someOf(leftOut, 1)})` : ""),
    ]);
    return {
      data: { name: tree.name, checkpoints },
      text:
        rows.length > 0
          ? table(["ID", "AGE", "AGENT", "CHANGE", "TAKEN"], rows)
          : `${tree.name} has no checkpoints yet`,
    };
  },
});

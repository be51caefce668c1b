import { takeCheckpoint } from "../../../worktree/checkpoints/take.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { leftOutLine, sizeText } from "../../worktree/checkpoints.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Save a tree's HEAD, index and files, for rewind",
  args: { name: TREE_ARG },
  flags: { message: { describe: "Name it, which also keeps it from being thinned out", value: "TEXT", alias: "m" } },
  examples: [["rimz worktree checkpoint auth -m 'tests pass'", "Before you let an agent try something"]],
  progress: "taking a checkpoint",
  async run({ args, flags: { message }, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const occasion = { label: message ?? "by hand", named: message !== undefined };
    const { checkpoint, isNew, leftOut } = await takeCheckpoint(context, tree, occasion);
    const { id, change } = checkpoint;
    return {
      data: { name: tree.name, id, created: isNew, leftOut },
      text: receipt(isNew ? `checkpoint ${id} of ${tree.name}` : `${tree.name} is still as in checkpoint ${id}`, [
        ["change", isNew && sizeText(change)],
        leftOutLine(leftOut),
        ["next", `to come back to it: rimz worktree rewind ${tree.name} ${id}`],
      ]),
    };
  },
});

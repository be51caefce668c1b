import { EXIT_CODES } from "../../../base/errors.ts";
import { ordinaryTrees } from "../../../land/route.ts";
import { updateTrees } from "../../../land/update.ts";
import { command } from "../../command.ts";
import { outcomeLines } from "../../land/receipts.ts";
import { namedTrees, requireNamesOrAll, TREES_ARG } from "../../land/trees.ts";

export default command({
  summary: "Rebase trees onto their targets, stacked ones in order",
  args: { name: TREES_ARG },
  flags: { all: { describe: "Every tree but landed ones, pull requests, slots and a swarm's candidates" } },
  examples: [["rimz worktree update --all", "After a pull; a tree with a conflict is left as it is"]],
  progress: "updating",
  async run({ args, flags: { all }, open }) {
    requireNamesOrAll(args.name, all);
    const context = await open("change", { lenient: true });
    const trees = await updateTrees(
      context,
      all ? ordinaryTrees(context.repo) : await namedTrees(context, args.name, "name them, or pass --all"),
      { skipLanded: all },
    );
    const lines = trees.map(({ name, outcome, target, reason, next }) => ({
      word: outcome,
      name,
      detail: reason ?? `on ${target}`,
      next,
    }));
    const isDone = trees.every(({ reason }) => reason === null);
    return {
      data: { trees },
      text: outcomeLines(lines) || "no tree to update",
      exitCode: isDone ? 0 : EXIT_CODES.TREE_KEPT,
    };
  },
});

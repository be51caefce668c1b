import { isApproved } from "../../../review/approval.ts";
import { listComments } from "../../../review/comments.ts";
import { diffTree } from "../../../worktree/proof/diff.ts";
import { enclosingTree, findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { diffResult } from "../../worktree/patch.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Read a tree's work in a viewer, and answer it; without a terminal, print it as a patch",
  group: "Read an agent's work, answer it line by line, and approve it",
  args: { name: { ...LOOSE_TREE_ARG, describe: `${LOOSE_TREE_ARG.describe}, or else each that awaits review` } },
  examples: [
    ["rimz review auth", "Read it, comment, send, approve and land; h shows the keys"],
    ["rimz review", "From the main checkout, go through every tree that awaits review"],
  ],
  async run({ args, open, format, reporter }) {
    const isViewed = format === "text" && process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
    const context = await open(isViewed ? "change" : "read", { lenient: true });
    const { repo } = context;
    const named = () => findTree(repo, nameOrHere(repo, args.name), { loosely: true });
    const isNamed = Boolean(args.name ?? enclosingTree(repo));
    if (isViewed || !isNamed) {
      const { treesAwaitingReview, walkThrough } = await import("../../review/viewer/walk.ts");
      const trees = isNamed ? [await named()] : await treesAwaitingReview(context);
      const data = { awaiting: trees.map(({ name }) => name) };
      if (trees.length === 0) return { data, text: "no tree awaits review; `rimz status` shows where each stands" };
      if (!isViewed) return { data, text: data.awaiting.join("\n") };
      reporter.endProgress();
      return walkThrough(context, trees);
    }
    const tree = await named();
    const { data, ...shown } = diffResult(tree.name, await diffTree(repo, tree), { format, stat: false });
    return data ? { data: { ...data, approved: await isApproved(repo, tree), comments: listComments(tree) } } : shown;
  },
});

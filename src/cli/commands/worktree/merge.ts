import { shortPath } from "../../../base/paths.ts";
import { printable } from "../../../base/text.ts";
import { mergeTree } from "../../../land/merge/merge-tree.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { withRoot } from "../../advice.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Rebase a tree's work onto its target, and fast-forward that branch, with no check",
  args: { name: TREE_ARG },
  flags: { yes: { describe: "Do not ask first", alias: "y" } },
  examples: [["rimz worktree merge auth --yes", "Land local work from a script"]],
  progress: "preparing the merge",
  async run({ args, flags, open }) {
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const merge = await mergeTree(context, tree, flags);
    if (merge.outcome === "declined") return { text: "Merge aborted; nothing changed." };

    const { name, path } = tree;
    const { outcome, destination, branch, head } = merge;
    const headings = {
      landed: `landed ${name} on ${destination}`,
      "already-landed": `${name} has already landed on ${destination}`,
      empty: `${name} has no commits to land on ${destination}`,
    };
    const unpushed = outcome === "landed" && merge.unpushed;
    const notes = [
      `the tree stays at ${shortPath(path)}; \`rimz worktree remove ${name}\` reclaims it`,
      ...(unpushed
        ? [`it is measured against ${unpushed}, so it reads unlanded until you push ${destination} there`]
        : []),
    ];
    const summary = receipt(headings[outcome], [
      ["branch", branch],
      ["head", head],
    ]);
    return {
      data: { name, path, outcome, branch, destination, head },
      text: [summary, ...notes.map((note) => `  ${printable(withRoot(note))}`)].join("\n"),
    };
  },
});

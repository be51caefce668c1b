import { publishTree } from "../../../land/publish/publish.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Push a tree's branch, and open its pull request",
  args: { name: TREE_ARG },
  flags: {
    pr: { describe: "Open a pull request into the tree's target, unless it has one" },
    draft: { describe: "The same, as a draft" },
  },
  examples: [["rimz worktree push auth --pr", "`rimz status --fetch` then shows its CI and reviews"]],
  progress: "preparing the push",
  async run({ args, flags: { pr, draft }, open }) {
    const context = await open("change");
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const pushed = await publishTree(context, tree, { pr: pr || draft, draft });
    const there = `${pushed.remote}/${pushed.branch}`;
    const pull = pushed.pr?.state === "open" ? pushed.pr : undefined;
    const text = receipt(pushed.changed ? `pushed ${tree.name} to ${there}` : `${there} is up to date`, [
      ["commit", `${pushed.head.slice(0, 7)}${pushed.forced ? ", in place of its earlier commits" : ""}`],
      [pushed.opened ? "opened" : "open", pull && `#${pull.number} into ${pull.target}, ${pull.url}`],
      ["next", pull ? "to see its CI and reviews: rimz status --fetch" : `rimz worktree push ${tree.name} --pr`],
    ]);
    return { data: pushed, text };
  },
});

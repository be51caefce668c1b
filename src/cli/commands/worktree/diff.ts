import { entryAt } from "../../../base/files.ts";
import { diffSince } from "../../../worktree/checkpoints/diff.ts";
import { findCheckpoint, lastSeen, listCheckpoints } from "../../../worktree/checkpoints/records.ts";
import { diffTree } from "../../../worktree/proof/diff.ts";
import { enclosingTree, findTree, treeNamed } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { diffResult, PATHS_ARG, pathspecsOf } from "../../worktree/patch.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Show a tree's work against its target, committed or not",
  args: { name: LOOSE_TREE_ARG, path: PATHS_ARG },
  flags: {
    stat: { describe: "Show only how much each file changed" },
    since: {
      describe: "Only what has changed since this checkpoint, or with `review` since your last look",
      value: "ID",
      complete: ["review"],
    },
  },
  passthrough: "PATH...",
  examples: [
    ["rimz worktree diff auth --stat", "Which files an agent has touched"],
    ["rimz worktree diff auth src/login", "Its work in one folder"],
    ["rimz worktree diff auth --since review", "What is new since you sent comments or approved"],
  ],
  progress: "comparing",
  async run({ args: { name, path }, flags: { stat, since }, passthrough, open, format }) {
    const { repo } = await open("read", { lenient: true });
    // In a tree, a first word that is a file and no tree's name needs no `--` before it.
    const isPath = name && enclosingTree(repo) && entryAt(name) && !treeNamed(repo, name) && passthrough.length === 0;
    const tree = await findTree(repo, nameOrHere(repo, isPath ? undefined : name), { loosely: true });
    const paths = pathspecsOf([...(isPath ? [name] : []), ...path, ...passthrough], [tree.path, repo.checkout]);
    const start = since === "review" ? lastSeen(listCheckpoints(tree)) : since && findCheckpoint(tree, since);
    const diff = start ? diffSince(repo, tree, start, { stat, paths }) : diffTree(repo, tree, { stat, paths });
    return diffResult(tree.name, await diff, { format, stat });
  },
});

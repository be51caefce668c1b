import { entryAt } from "../../../base/files.ts";
import { diffTree } from "../../../worktree/proof/diff.ts";
import { enclosingTree, findTree, treeNamed } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { diffResult, PATHS_ARG, pathspecsOf } from "../../worktree/patch.ts";
import { LOOSE_TREE_ARG, nameOrHere } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Show a worktree's work against its base, committed or not",
  args: { name: LOOSE_TREE_ARG, path: PATHS_ARG },
  flags: { stat: { describe: "Show only how much each file changed" } },
  passthrough: "PATH...",
  examples: [
    ["rimz worktree diff auth --stat", "Which files an agent has touched"],
    ["rimz worktree diff auth src/login", "Its work in one folder"],
  ],
  async run({ args: { name, path }, flags: { stat }, passthrough, open, format }) {
    const { repo } = await open("read", { lenient: true });
    // In a tree, a first word that is a file and no tree's name needs no `--` before it.
    const isPath = name && enclosingTree(repo) && entryAt(name) && !treeNamed(repo, name) && passthrough.length === 0;
    const tree = await findTree(repo, nameOrHere(repo, isPath ? undefined : name), { loosely: true });
    const paths = pathspecsOf([...(isPath ? [name] : []), ...path, ...passthrough], [tree.path, repo.checkout]);
    return diffResult(tree.name, await diffTree(repo, tree, { stat, paths }), { format, stat });
  },
});

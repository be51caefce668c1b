import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { branchRef, currentBranch } from "../../../git/queries.ts";
import { renameCheckedDestination } from "../../../land/check/results.ts";
import { followRenames } from "../../../launch/history/renames.ts";
import { enclosingRoom, listPanes } from "../../../room/client.ts";
import { renameTree } from "../../../worktree/rename/rename.ts";
import { dashed } from "../../../worktree/tree/names.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";

export default command({
  summary: "Give a tree, its channel and its branch another name",
  args: { name: { describe: "Its name or its branch", complete: "tree" }, new: { describe: "The new name" } },
  examples: [["rimz worktree rename brisk-harbor fix/login", "Name the work, while its agents run on"]],
  progress: "renaming",
  async run({ args, open, reporter }) {
    const context = await open("change");
    const { root } = context.repo;
    const before = await findTree(context.repo, args.name);
    const channel = dashed(args.new);
    const others = (await listPanes(root)).filter(({ tree }) => tree?.path !== before.path);
    if (channel !== before.name && others.some((pane) => pane.channel === channel))
      throw new RimzError("NAME_TAKEN", `#${channel} is the channel of other panes`, "choose another name");

    const { tree, branchStays, pushedTo } = await renameTree(context, before, args.new);
    const [from, to] = [before.marker.branch, tree.marker.branch];
    if (from && to && from !== to) renameCheckedDestination(context.repo, branchRef(from), branchRef(to));
    for (const room of new Set([root, enclosingRoom() ?? root])) {
      // A running room looks for renames whenever it is asked something.
      await listPanes(room);
      followRenames(room, reporter);
    }
    const branch = await currentBranch(tree);
    return {
      data: { name: tree.name, from: before.name, path: tree.path, branch },
      text: receipt(`renamed ${before.name} to ${tree.name}`, [
        ["path", `${shortPath(tree.path)} (unchanged)`],
        ["branch", branch && (branchStays ? `${branch} (unchanged: ${branchStays})` : branch)],
        ["remote", pushedTo && `${pushedTo} keeps the old name; \`git push -u ${pushedTo} HEAD\` pushes the new one`],
      ]),
    };
  },
});

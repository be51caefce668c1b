import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { holdForLaunch } from "../../../worktree/create/enter.ts";
import { openContext } from "../../../worktree/open.ts";
import { withTreeLock } from "../../../worktree/remove/tree-lock.ts";
import { runInTree } from "../../../worktree/run-command.ts";
import { findTree, reread } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Open a shell in a worktree",
  args: { name: { describe: "Its name, its branch, or a unique part of either", complete: "tree" } },
  examples: [["rimz worktree cd auth", "Look around; exit to come back"]],
  async run({ args, reporter }) {
    const context = await openContext(".", reporter, "change", { lenient: true });
    const tree = await findTree(context.repo, args.name, { loosely: true });
    if (!reporter.confirm)
      throw new RimzError(
        "USAGE",
        "`rimz worktree cd` needs a terminal",
        `in a script, use: cd "$(rimz worktree path ${tree.name})"`,
      );

    const { branch, release } = await withTreeLock(context, tree.name, () =>
      holdForLaunch(context, reread(tree), { holder: "shell" }),
    );
    reporter.endProgress();
    reporter.say(`entered ${shortPath(tree.path)}; exit to return to ${shortPath(process.cwd())}`);
    const shell = { argv: [process.env.SHELL || "/bin/sh"], branch };
    return { exitCode: await runInTree(context, tree, shell, { daemons: "spare", onHost: true }).finally(release) };
  },
});

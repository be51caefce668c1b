import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { holdForLaunch } from "../../../worktree/create/enter.ts";
import { withTreeLock } from "../../../worktree/remove/tree-lock.ts";
import { programFor, runAttended } from "../../../worktree/run-command.ts";
import { findTree, reread } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";

export default command({
  summary: "Open a shell in a tree",
  args: { name: { describe: "Its name, its branch, or a unique part of either", complete: "tree" } },
  examples: [["rimz worktree cd auth", "Look around; exit to come back"]],
  async run({ args, reporter, open }) {
    const context = await open("change", { lenient: true });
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
    const command = { argv: [process.env.SHELL || "/bin/sh"], branch, env: { RIMZ_CHANNEL: tree.name } };
    const shell = await programFor(context, tree, command, { terminal: true, onHost: true });
    const { exitCode } = await runAttended(shell, { terminal: true, daemons: "spare" }, reporter).finally(release);
    return { exitCode };
  },
});

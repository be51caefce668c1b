import { execa } from "execa";
import { RimzError } from "../../../base/errors.ts";
import { shortPath } from "../../../base/paths.ts";
import { exitCodeOf } from "../../../base/processes.ts";
import { inheritedEnvironment } from "../../../git/environment.ts";
import { holdForLaunch } from "../../../worktree/create/enter.ts";
import { treeEnvironment } from "../../../worktree/hooks.ts";
import { openContext } from "../../../worktree/open.ts";
import { withTreeLock } from "../../../worktree/tree-lock.ts";
import { findTree, reread } from "../../../worktree/trees.ts";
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
    reporter.settle();
    reporter.say(`entered ${shortPath(tree.path)}; exit to return to ${shortPath(process.cwd())}`);
    const env = {
      ...inheritedEnvironment(),
      ...treeEnvironment(tree, branch),
      RIMZ_CHANNEL: tree.name,
      PWD: tree.path,
    };
    const shell = process.env.SHELL || "/bin/sh";
    const { exitCode, signal } = await execa(shell, {
      cwd: tree.path,
      env,
      extendEnv: false,
      stdio: "inherit",
      reject: false,
    }).finally(release);
    if (exitCode === undefined && !signal)
      throw new RimzError("NOT_FOUND", `the shell ${shell} could not be started`, "set SHELL to one that exists");
    return { exitCode: exitCodeOf(exitCode, signal) };
  },
});

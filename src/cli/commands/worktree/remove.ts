import { EXIT_CODES, RimzError } from "../../../base/errors.ts";
import { assessTrees } from "../../../worktree/gate/assess.ts";
import { refusal } from "../../../worktree/gate/reasons.ts";
import { type SweptTree, sweptTree } from "../../../worktree/reclaim.ts";
import { spendReserveIfFull } from "../../../worktree/register/disk-reserve.ts";
import { removeTree } from "../../../worktree/remove/remove.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import { findTree, listTrees, type Tree } from "../../../worktree/tree/trees.ts";
import { expireSaved } from "../../../worktree/undo/expiry.ts";
import { command } from "../../command.ts";
import type { ConsoleReporter } from "../../console-reporter.ts";
import { aftermath } from "../../worktree/receipts.ts";
import { removedRowOf } from "../../worktree/row.ts";

export default command({
  summary: "Remove trees whose work has landed; with no name, pick from a list",
  args: { name: { describe: "Its name or its branch", takes: "many", complete: "tree" } },
  flags: {
    force: { describe: "Stop its panes, and remove it whatever it holds; `restore` can still undo that", alias: "f" },
  },
  examples: [
    ["rimz worktree remove feat-a", "Refuses if anything would be lost"],
    ["rimz worktree remove spike --force", "Throw away unlanded work, undoably"],
  ],
  progress: "removing",
  async run({ args, flags: { force }, reporter, open }) {
    const context = await open("change", { lenient: true });
    const picked = args.name.length === 0;
    const trees = await resolve(context, picked ? await pick(context, reporter) : args.name, force);
    spendReserveIfFull(context.repo);
    // Names given together stand or fall together. Ticks in the picker each speak for themselves.
    if (!picked && !force && trees.length > 1) {
      for (const { report } of await assessTrees(context, trees))
        if (report.keeps.length > 0) throw refusal(report.name, report.keeps);
    }

    await expireSaved(context);
    const override = force ? "it cannot be saved, so it stays" : undefined;
    const removed: SweptTree[] = [];
    for (const tree of trees) {
      const removal = await removeTree(context, tree, { force, requested: true });
      if (removal.outcome === "removed") removed.push(sweptTree(removal));
      else if (!picked && removed.length === 0) throw refusal(tree.name, removal.blockers, override);
      else reporter.warn(refusal(tree.name, removal.blockers, override).message);
    }
    const lines = removed.flatMap((report) => [`removed ${report.name}`, ...aftermath(report, { force })]);
    return {
      data: { removed: removed.map(removedRowOf) },
      text: lines.join("\n") || "nothing removed",
      exitCode: removed.length < trees.length ? EXIT_CODES.TREE_KEPT : 0,
    };
  },
});

async function resolve({ repo }: Context, names: string[], force: boolean): Promise<Tree[]> {
  const trees = new Map<string, Tree>();
  for (const name of names) {
    const tree = await findTree(repo, name);
    if (tree.marker.pool && !force)
      throw new RimzError(
        "TREE_KEPT",
        `tree \`${tree.name}\` is a slot of the pool`,
        "remove idle slots with `rimz pool prune`",
      );
    trees.set(tree.name, tree);
  }
  return [...trees.values()];
}

async function pick(context: Context, reporter: ConsoleReporter): Promise<string[]> {
  if (!reporter.confirm)
    throw new RimzError(
      "NEEDS_CONFIRMATION",
      "there is no terminal to pick trees in",
      "name them: rimz worktree remove NAME...",
    );
  const assessments = await assessTrees(
    context,
    listTrees(context.repo).filter(({ marker }) => marker && !marker.pool),
  );
  if (assessments.length === 0) return [];
  const { pickTrees } = await import("../../worktree/picker.ts");
  reporter.endProgress();
  return pickTrees(assessments.map(({ report }) => report));
}

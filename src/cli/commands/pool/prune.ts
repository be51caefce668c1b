import { purposeOf } from "../../../worktree/open.ts";
import { prunePool } from "../../../worktree/reclaim.ts";
import { treesFolder } from "../../../worktree/tree/folder.ts";
import { command } from "../../command.ts";
import { withRows } from "../../worktree/row.ts";
import { sweepReport } from "../../worktree/sweep-report.ts";

export default command({
  summary: "Remove the slots that nobody holds, with their build output",
  flags: { "dry-run": { describe: "Report what would go, and change nothing" } },
  examples: [["rimz pool prune --dry-run", "See how much disk the idle slots take"]],
  progress: "pruning the pool",
  async run({ flags, open }) {
    const context = await open(purposeOf(flags["dry-run"]), { lenient: true });
    const sweep = await prunePool(context, { dryRun: flags["dry-run"] });
    const { dryRun, removed, kept, bytes } = withRows(sweep);
    return {
      data: { dryRun, removed, kept, bytes },
      text: sweepReport("prune", sweep, treesFolder(context.repo, context.config)),
    };
  },
});

import { messageOf } from "../../../base/errors.ts";
import { someOf } from "../../../base/text.ts";
import { closeLandedPanes } from "../../../land/panes.ts";
import { purposeOf } from "../../../worktree/open.ts";
import { refreshPullRequests } from "../../../worktree/pull-request/refresh.ts";
import { type Sweep, sweepTrees } from "../../../worktree/reclaim.ts";
import { fetchTargets } from "../../../worktree/register/fetch.ts";
import { treesFolder } from "../../../worktree/tree/folder.ts";
import { command } from "../../command.ts";
import { nextLine } from "../../output.ts";
import { withRows } from "../../worktree/row.ts";
import { sweepReport } from "../../worktree/sweep-report.ts";

export default command({
  summary: "Remove every tree that is clean, landed and unoccupied",
  flags: {
    "dry-run": { describe: "Report what would go, and change nothing" },
    fetch: { describe: "First fetch the branches that work lands on and ask the forge, even in a dry run" },
    close: { describe: "First close the panes of trees whose work has landed, unless an agent there is at work" },
  },
  examples: [["rimz worktree sweep --dry-run", "See what would go, and why the rest stays"]],
  progress: "sweeping",
  async run({ flags, open }) {
    const context = await open(purposeOf(flags["dry-run"]), { lenient: true });
    if (flags.fetch) {
      await fetchTargets(context);
      await refreshPullRequests(context).catch((error: unknown) => context.reporter.warn(messageOf(error)));
    }
    const dryRun = flags["dry-run"];
    const vacated = flags.close ? await closeLandedPanes(context, { dryRun, mayFetch: flags.fetch }) : [];
    const sweep = await sweepTrees(context, { dryRun, vacated, assess: { mayFetch: flags.fetch } });
    const report = sweepReport("sweep", sweep, treesFolder(context.repo, context.config));
    const next = nextAfter(sweep, flags.close);
    return { data: withRows(sweep), text: next ? `${report}\n\n${nextLine(next)}` : report };
  },
});

function nextAfter({ dryRun, removed, kept }: Sweep, hasClosed: boolean): string | undefined {
  const close = "rimz worktree sweep --close";
  if (dryRun && removed.length > 0) return hasClosed ? close : "rimz worktree sweep";
  const held = kept.filter(({ keepReasons, empty }) => !empty && keepReasons.join() === "in-use");
  if (held.length > 0 && !hasClosed)
    return `to close the idle panes of ${someOf(held.map(({ name }) => name))}: ${close}`;
  return kept[0] && `to see what keeps one: rimz worktree why ${kept[0].name}`;
}

import { shortPath } from "../../base/paths.ts";
import { shellLine } from "../../base/text.ts";
import type { LaunchPreview } from "../../launch/dry-run/preview-launch.ts";
import { receipt, type Result } from "../output.ts";
import { previewText } from "../worktree/receipts.ts";

export function showPreview({ channel, cwd, worktree, isolation, panes }: LaunchPreview): Result {
  const launching = receipt(`would launch on #${channel} (dry run)`, [
    ["path", shortPath(cwd)],
    ...isolation.map((line): [string, string] => [line.replace(/: .*/, ""), line.replace(/.*?: /, "")]),
    ...panes.map(({ handle, argv, running }): [string, string] => [
      `@${handle}`,
      running ? "already running" : shellLine(argv),
    ]),
  ]);
  return {
    data: {
      dryRun: true,
      channel,
      cwd,
      worktree: worktree ? { ...worktree, tree: undefined } : null,
      isolation,
      panes,
    },
    text: worktree ? `${previewText(worktree)}\n${launching}` : launching,
  };
}

// A dry run: the same decisions and refusals as a launch, with nothing made and no room started.
import { listPanes } from "../../room/client.ts";
import { describeIsolation } from "../../sandbox/preflight.ts";
import { type Preview, previewTree } from "../../worktree/create/preview.ts";
import { previewPullRequest } from "../../worktree/pull-request/enter.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { isLive, requireReachable } from "../already-running.ts";
import type { CheckedLaunch } from "../launch-context.ts";
import { matchPrevious } from "../match-previous.ts";
import { entryRequest, requireConfinable } from "../workspace.ts";
import { previewSlot } from "./preview-slot.ts";

export interface LaunchPreview {
  channel: string;
  cwd: string;
  worktree: Preview | undefined;
  isolation: string[];
  panes: { handle: string; argv: string[]; running: boolean }[];
}

export async function previewLaunch(launch: CheckedLaunch): Promise<LaunchPreview> {
  const { request, context, config, reporter } = launch;
  const worktree = request.tree && context.repo && (await preview({ repo: context.repo, config, reporter }, launch));
  if (worktree?.action === "enter-unmarked") requireConfinable(launch, worktree.path);

  const open = request.headless ? [] : (await listPanes(context.room)).filter(isLive);
  const workspace = {
    channel: context.channel ?? context.channelPrefix + (worktree?.name ?? ""),
    cwd: worktree?.path ?? context.directory,
    tree: worktree ? worktree.tree : context.tree,
  };
  const match = matchPrevious(launch, workspace, open);
  requireReachable(launch, match, open);
  const { commands, record } = match;
  const own = open.filter(({ key, channel }) => key === record.key && channel === workspace.channel);
  return {
    channel: workspace.channel,
    cwd: workspace.cwd,
    worktree,
    isolation: describeIsolation(launch.isolation),
    panes: commands.map(({ handle, argv }) => ({ handle, argv, running: own.some((pane) => pane.handle === handle) })),
  };
}

function preview(repoContext: Context, launch: CheckedLaunch): Promise<Preview> {
  const { pullRequest } = launch.request;
  const request = entryRequest(launch);
  if (request.pool) return previewSlot(repoContext, { ...request, isolation: launch.isolation });
  return pullRequest
    ? previewPullRequest(repoContext, pullRequest, { reuse: true })
    : previewTree(repoContext, request, { reuse: true });
}

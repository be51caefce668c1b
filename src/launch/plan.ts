// A dry run: the same decisions and refusals as a launch, with nothing made and no room started.
import { connect } from "../room/client.ts";
import { describeIsolation } from "../sandbox/preflight.ts";
import { type Preview, previewTree } from "../worktree/create/preview.ts";
import { previewPullRequest } from "../worktree/pull-request/enter.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Job } from "./job.ts";
import { entryRequest, requireConfinable } from "./place.ts";
import { previewSlot } from "./preview-slot.ts";
import { drawUpRoster } from "./roster.ts";
import { requireReachable } from "./running.ts";

export interface Plan {
  channel: string;
  cwd: string;
  worktree: Preview | undefined;
  isolation: string[];
  panes: { handle: string; argv: string[]; running: boolean }[];
}

export async function planLaunch(job: Job): Promise<Plan> {
  const { request, site, config, reporter } = job;
  const worktree = request.tree && site.repo && (await preview({ repo: site.repo, config, reporter }, job));
  if (worktree?.action === "enter-unmarked") requireConfinable(job, worktree.path);

  const room = request.headless ? undefined : await connect(site.room);
  const open = (await room?.request("pane.list", {}).finally(() => room.close()))?.panes ?? [];
  const place = {
    channel: site.channel ?? site.channelPrefix + (worktree?.name ?? ""),
    cwd: worktree?.path ?? site.directory,
    tree: worktree ? worktree.tree : site.tree,
  };
  const roster = drawUpRoster(job, place, open);
  requireReachable(job, roster, open);
  const { seats, record } = roster;
  const own = open.filter(({ key, channel }) => key === record.key && channel === place.channel);
  return {
    channel: place.channel,
    cwd: place.cwd,
    worktree,
    isolation: describeIsolation(job.isolation),
    panes: seats.map(({ handle, argv }) => ({ handle, argv, running: own.some((pane) => pane.handle === handle) })),
  };
}

function preview(context: Context, job: Job): Promise<Preview> {
  const { pullRequest } = job.request;
  const request = entryRequest(job);
  if (request.pool) return previewSlot(context, { ...request, isolation: job.isolation });
  return pullRequest
    ? previewPullRequest(context, pullRequest, { reuse: true })
    : previewTree(context, request, { reuse: true });
}

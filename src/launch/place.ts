// Where a launch's programs run: a tree that is made or entered for them, or the folder that the caller is in.
import { wishedHandle } from "../agents/cast.ts";
import { RimzError } from "../base/errors.ts";
import type { TreeSpec } from "../room/protocol.ts";
import { recordIsolation } from "../sandbox/choice.ts";
import { enterTree, type Entry, type EntryRequest, holdForLaunch } from "../worktree/create/enter.ts";
import { treeEnvironment } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { Job } from "./job.ts";

export interface Place {
  channel: string;
  cwd: string;
  /** Absent outside a tree of rimz's. */
  tree: Tree | undefined;
  /** The same, as the room is told of it. */
  treeSpec: TreeSpec | undefined;
  created: boolean;
  env: Record<string, string>;
  /** Ends this process's hold on the tree. */
  release: () => void;
}

/** Undefined if the user declines to enter a tree that rimz did not make. */
export async function enterPlace(job: Job): Promise<Place | undefined> {
  const { request, site, config, reporter } = job;
  if (!request.tree || !site.repo) return standingPlace(job);
  const entry = await enter({ repo: site.repo, config, reporter }, job);
  // A recorded launch goes back to its own folder, which may lie deeper in the tree.
  return entry && settle(job, entry, request.key === undefined ? entry.path : site.directory);
}

export async function standingPlace(job: Job): Promise<Place> {
  const { site, config, reporter } = job;
  const { repo, tree, directory } = site;
  const request = entryRequest(job);
  if (repo && tree) return settle(job, await holdForLaunch({ repo, config, reporter }, tree, request), directory);
  return settle(job, undefined, directory);
}

export function entryRequest({ request, cast }: Job): EntryRequest {
  const [first] = cast.members;
  return {
    ...request.tree,
    team: cast.teams.length > 0,
    holder: request.headless && first ? `${wishedHandle(first)} -p` : "a launch",
    holderKind: request.headless && "run",
    scratchFiles: cast.teams.flatMap(({ scratchFiles }) => scratchFiles),
  };
}

/** Isolation needs a marker, and a launch never falls back to running unconfined. */
export function requireConfinable({ isolation }: Job, path: string): void {
  if (isolation.mode === "host") return;
  throw new RimzError(
    "USAGE",
    `${isolation.mode} isolation needs a tree of rimz's, and rimz did not make ${path}`,
    "choose another name for -w, or pass --isolation host to run unconfined",
  );
}

async function enter(context: Context, job: Job): Promise<Entry | undefined> {
  const { pullRequest } = job.request;
  const request = entryRequest(job);
  if (request.pool)
    return (await import("../worktree/pool/get.ts")).enterSlot(context, { ...request, isolation: job.isolation });
  if (!pullRequest) return enterTree(context, request);
  return (await import("../worktree/pull-request/enter.ts")).enterPullRequest(context, pullRequest, request);
}

async function settle(job: Job, entry: Entry | undefined, cwd: string): Promise<Place> {
  const channel = job.site.channel ?? job.site.channelPrefix + (entry?.name ?? "");
  if (!entry?.tree) {
    requireConfinable(job, cwd);
    return { channel, cwd, tree: undefined, treeSpec: undefined, created: false, env: {}, release() {} };
  }

  const { tree, branch, release } = entry;
  const { name, path, adminDir } = tree;
  await recordIsolation(adminDir, job.isolation).catch((error: unknown) => {
    release();
    throw error;
  });
  const treeSpec = {
    name,
    path,
    branch,
    adminDir,
    repoRoot: job.site.repo?.root ?? tree.marker.repo_root,
    reclaim: true,
  };
  return {
    channel,
    cwd,
    tree,
    treeSpec,
    created: entry.outcome === "created",
    env: treeEnvironment(tree, branch),
    release,
  };
}

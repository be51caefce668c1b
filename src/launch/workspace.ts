// Where a launch's programs run: a tree that is made or entered for them, or the folder that the caller is in.
import { wishedHandle } from "../agents/resolved-layout.ts";
import { RimzError } from "../base/errors.ts";
import type { TreeSpec } from "../room/protocol.ts";
import { enterTree, type Entry, type EntryRequest, holdForLaunch } from "../worktree/create/enter.ts";
import { notesOn } from "../worktree/create/notes.ts";
import { portVariable } from "../worktree/register/ports.ts";
import { treeEnvironment } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Tree } from "../worktree/tree/trees.ts";
import type { CheckedLaunch } from "./launch-context.ts";

export interface Workspace {
  channel: string;
  cwd: string;
  /** Absent outside a tree of rimz's. */
  tree: Tree | undefined;
  /** The same, as the room is told of it. */
  treeSpec: TreeSpec | undefined;
  created: boolean;
  /** For the receipt of a tree that was made for panes. */
  notes?: string[];
  env: Record<string, string>;
  /** Ends this process's hold on the tree. */
  release: () => void;
}

/** Undefined if the user declines to enter a tree that rimz did not make. */
export async function enterWorkspace(launch: CheckedLaunch): Promise<Workspace | undefined> {
  const { request, context, config, reporter } = launch;
  if (!request.tree || !context.repo) return currentWorkspace(launch);
  const repoContext = { repo: context.repo, config, reporter };
  const entry = await enter(repoContext, launch);
  if (!entry) return undefined;
  // A recorded launch goes back to its own folder, which may lie deeper in the tree.
  const workspace = await workspaceOf(launch, entry, request.key === undefined ? entry.path : context.directory);
  if (!entry.tree || !workspace.created || request.headless) return workspace;
  return { ...workspace, notes: await notesOn(repoContext, entry.tree, entryRequest(launch)) };
}

export async function currentWorkspace(launch: CheckedLaunch): Promise<Workspace> {
  const { context, config, reporter } = launch;
  const { repo, tree, directory } = context;
  const request = entryRequest(launch);
  if (repo && tree)
    return workspaceOf(launch, await holdForLaunch({ repo, config, reporter }, tree, request), directory);
  return workspaceOf(launch, undefined, directory);
}

export function entryRequest({ request, resolved, isolation }: CheckedLaunch): EntryRequest {
  const [first] = resolved.members;
  return {
    ...request.tree,
    isolation: request.headless?.isVisit && isolation.mode === "host" ? undefined : isolation,
    team: resolved.teams.length > 0,
    holder: request.headless && first ? `${wishedHandle(first)} -p` : "a launch",
    holderKind: request.headless && "run",
    ...request.headless?.hold,
    scratchFiles: resolved.teams.flatMap(({ scratchFiles }) => scratchFiles),
  };
}

/** Isolation needs a marker, and a launch never falls back to running unconfined. */
export function requireConfinable({ isolation }: CheckedLaunch, path: string): void {
  if (isolation.mode === "host") return;
  throw new RimzError(
    "USAGE",
    `${isolation.mode} isolation needs a tree of rimz's, and rimz did not make ${path}`,
    "take it over with `rimz worktree adopt`, choose another name for -w, or pass --isolation host to run unconfined",
  );
}

async function enter(repoContext: Context, launch: CheckedLaunch): Promise<Entry | undefined> {
  const { pullRequest } = launch.request;
  const request = entryRequest(launch);
  if (request.pool) return (await import("../worktree/pool/get.ts")).enterSlot(repoContext, request);
  if (!pullRequest) return enterTree(repoContext, request);
  return (await import("../worktree/pull-request/enter.ts")).enterPullRequest(repoContext, pullRequest, request);
}

async function workspaceOf(launch: CheckedLaunch, entry: Entry | undefined, cwd: string): Promise<Workspace> {
  const channel = launch.context.channel ?? launch.context.channelPrefix + (entry?.name ?? "");
  if (!entry?.tree) {
    requireConfinable(launch, cwd);
    const env = await portVariable(entry?.path ?? launch.context.repo?.checkout, launch.reporter);
    return { channel, cwd, tree: undefined, treeSpec: undefined, created: false, env, release() {} };
  }

  const { tree, branch, release } = entry;
  const treeSpec = treeSpecOf(tree, branch, launch.context.repo?.root ?? tree.marker.repo_root);
  const created = entry.outcome === "created";
  return { channel, cwd, tree, treeSpec, created, env: treeEnvironment(tree, branch), release };
}

export function treeSpecOf({ name, path, adminDir, marker }: Tree, branch: string | null, repoRoot: string): TreeSpec {
  return { id: marker.id, name, path, adminDir, branch, repoRoot, reclaim: true };
}

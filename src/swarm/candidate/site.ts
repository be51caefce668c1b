// Where a candidate's programs run. The agent and its tests get there through `runIn`.
import type { Capture, Ending } from "../../base/child/captured.ts";
import { RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import type { Repository } from "../../git/repository.ts";
import { recordIsolation } from "../../sandbox/choice.ts";
import { requireCollected } from "../../worktree/commit/collect.ts";
import { captureInTree, type TreeCommand } from "../../worktree/run-command.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { readable, requireIntact, type Tree, treeNamed } from "../../worktree/tree/trees.ts";
import { type Candidate, labelOf, logPathOf, type Task, treeNameOf, updateCandidate } from "../records.ts";
import { Log } from "./log.ts";

export interface Site extends Context {
  task: Task;
  candidate: Candidate;
  tree: Tree;
  log: Log;
  /** Ends the step under way, and every later one. */
  stop?: AbortSignal | undefined;
}

export interface SiteOptions {
  stop?: AbortSignal;
  /** Also gets what is written to the log. */
  echo?: (bytes: Buffer) => void;
}

export function treeOf(repo: Repository, task: Task, candidate: Candidate): Tree | undefined {
  const tree = treeNamed(repo, treeNameOf(task, candidate));
  return tree && readable(tree);
}

export async function withSite<T>(
  { repo, config }: Context,
  task: Task,
  candidate: Candidate,
  { stop, echo }: SiteOptions,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const tree = treeOf(repo, task, candidate);
  if (!tree) throw new RimzError("NOT_FOUND", "its tree is gone", "`rimz worktree restore` lists what can come back");
  requireIntact(tree);
  // A tree that was made just before the swarm's command was killed has not been told how it is confined.
  await recordIsolation(tree.adminDir, task.isolation);
  const log = new Log(logPathOf(repo, task, candidate), echo);
  try {
    return await work({ repo, config, reporter: silent, task, candidate, tree, log, stop });
  } finally {
    log.flush();
  }
}

export function record({ repo, task, candidate }: Site, change: Partial<Candidate>): void {
  updateCandidate(repo, task, candidate, change);
}

/** In the environment of everything that a candidate starts, so that none of it can outlive its step. */
export function tagOf(task: Task, candidate: Candidate): string {
  return `RIMZ_CANDIDATE=${labelOf(task, candidate)}`;
}

type Run = TreeCommand & Pick<Capture, "limit"> & { onOutput?: (bytes: Buffer) => void; unlogged?: boolean };

/** Runs a program in the tree, and returns when what it committed can be read there. */
export async function runIn(site: Site, { limit, onOutput, unlogged, ...command }: Run): Promise<Ending> {
  const { repo, task, candidate, tree, log, stop } = site;
  const write = (bytes: Buffer) => {
    if (!unlogged) log.write(bytes);
    onOutput?.(bytes);
  };
  const capture: Capture = { limit, output: [write], daemons: "end", tag: tagOf(task, candidate), stop };
  const ending = await captureInTree(site, tree, command, capture);
  stop?.throwIfAborted();
  await requireCollected(repo, tree);
  return ending;
}

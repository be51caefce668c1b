// Where a candidate's programs run.
import type { Capture, Ending } from "../../base/child/captured.ts";
import { Log } from "../../base/child/log.ts";
import { RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import type { Repository } from "../../git/repository.ts";
import { requireCollected } from "../../worktree/commit/commit-work.ts";
import { ownCodeFirst } from "../../worktree/editable-install.ts";
import { isolateTree } from "../../worktree/isolate.ts";
import { captureInTree } from "../../worktree/run-command.ts";
import { withScratch } from "../../worktree/scratch.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { readable, requireIntact, type Tree, treeNamed } from "../../worktree/tree/trees.ts";
import { type Candidate, labelOf, logPathOf, type Race, treeNameOf, updateCandidate } from "../records.ts";

export interface CandidateContext extends Context {
  race: Race;
  candidate: Candidate;
  tree: Tree;
  log: Log;
  /** Ends the step under way, and every later one. */
  stop?: AbortSignal | undefined;
}

export interface CandidateOptions {
  stop?: AbortSignal;
  /** Also gets what is written to the log. */
  echo?: (bytes: Buffer) => void;
}

export function treeOf(repo: Repository, race: Race, candidate: Candidate): Tree | undefined {
  const tree = treeNamed(repo, treeNameOf(race, candidate));
  return tree && readable(tree);
}

/** Calls `use` in a scratch checkout of `commit`, where none of the agent's ignored files is. It stays until the purge. */
export function inScratch<T>(
  context: CandidateContext,
  name: string,
  commit: string,
  use: (context: CandidateContext) => Promise<T>,
): Promise<T> {
  const { race, log } = context;
  const trust = { isolation: race.isolation, untrusted: false, vouched: undefined };
  const logging = { ...context, reporter: { ...silent, warn: (warning: string) => log.lines(warning) } };
  return withScratch(logging, { name, trust, commit, base: race.base }, (tree) => use({ ...context, tree }));
}

export async function withCandidate<T>(
  { repo, config }: Context,
  race: Race,
  candidate: Candidate,
  { stop, echo }: CandidateOptions,
  work: (context: CandidateContext) => Promise<T>,
): Promise<T> {
  const tree = treeOf(repo, race, candidate);
  if (!tree) throw new RimzError("NOT_FOUND", "its tree is gone", "`rimz worktree restore` lists what can come back");
  requireIntact(tree);
  // A tree that was made just before the swarm's command was killed has not been told how it is confined.
  await isolateTree(tree, race.isolation);
  const log = new Log(logPathOf(repo, race, candidate), echo);
  try {
    return await work({ repo, config, reporter: silent, race, candidate, tree, log, stop });
  } finally {
    log.flush();
  }
}

export function record({ repo, race, candidate }: CandidateContext, change: Partial<Candidate>): void {
  updateCandidate(repo, race, candidate, change);
}

/** In the environment of everything that a candidate starts, so that none of it can outlive its step. */
export function tagOf(race: Race, candidate: Candidate): string {
  return `RIMZ_CANDIDATE=${labelOf(race, candidate)}`;
}

type Run = Pick<Capture, "limit"> & { onOutput?: (bytes: Buffer) => void; unlogged?: boolean };

/** Runs a shell command in the tree, and returns when what it committed can be read there. */
export async function runIn(context: CandidateContext, command: string, run: Run): Promise<Ending> {
  const { repo, race, candidate, tree, log, stop } = context;
  const write = (bytes: Buffer) => {
    if (!run.unlogged) log.write(bytes);
    run.onOutput?.(bytes);
  };
  const capture: Capture = { limit: run.limit, output: [write], daemons: "end", tag: tagOf(race, candidate), stop };
  const env = await ownCodeFirst(repo, tree);
  const ending = await captureInTree(context, tree, { argv: ["/bin/sh", "-c", command], env }, capture);
  stop?.throwIfAborted();
  await requireCollected(repo, tree);
  return ending;
}

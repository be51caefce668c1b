// Where a candidate's programs run. The agent, its tests and the commit of its work all get there through `runIn`.
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { inheritedEnvironment } from "../../git/environment.ts";
import type { Repository } from "../../git/repository.ts";
import { collectWork } from "../../sandbox/collect.ts";
import { confine, type Program } from "../../sandbox/confine.ts";
import { type Isolation, prepareIsolation } from "../../sandbox/preflight.ts";
import type { Context } from "../../worktree/context.ts";
import { treeEnvironment } from "../../worktree/hooks.ts";
import { readSeeds } from "../../worktree/seed/apply.ts";
import { readable, requireIntact, type Tree, treeNamed } from "../../worktree/trees.ts";
import { type Candidate, labelOf, logPathOf, type Task, treeNameOf, updateCandidate } from "../records.ts";
import { Log } from "./log.ts";
import { type Ending, runStep, type Step } from "./step.ts";

export interface Site {
  repo: Repository;
  task: Task;
  candidate: Candidate;
  tree: Tree;
  isolation: Isolation;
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
  const options = { settings: config.isolation, reporter: silent, inTree: true };
  const isolation = await prepareIsolation(task.isolation, options);
  const log = new Log(logPathOf(repo, task, candidate), echo);
  try {
    return await work({ repo, task, candidate, tree, isolation, log, stop });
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

type Run = Omit<Program, "terminal"> & Pick<Step, "limit" | "onOutput"> & { env?: Record<string, string> };

/** Runs a program in the tree, confined as the swarm is, and returns when what it committed can be read there. */
export async function runIn(site: Site, { env, limit, onOutput, ...program }: Run): Promise<Ending> {
  const { repo, task, candidate, tree, log, stop } = site;
  const ending = await runStep({
    argv: confineTo(site, { ...program, terminal: false }),
    cwd: tree.path,
    env: { ...inheritedEnvironment(), ...env, ...treeEnvironment(tree), PWD: tree.path },
    tag: tagOf(task, candidate),
    limit,
    stop,
    onOutput(bytes) {
      log.write(bytes);
      onOutput?.(bytes);
    },
  });
  stop?.throwIfAborted();
  await collect(repo, tree);
  return ending;
}

export async function collect({ commonDir }: Repository, tree: Tree): Promise<void> {
  const { problem } = await collectWork({ ...tree, commonDir });
  if (problem) throw new RimzError("TREE_KEPT", problem, "fix that, and try again");
}

export function confineTo({ repo, tree, isolation }: Pick<Site, "repo" | "tree" | "isolation">, program: Program) {
  const { source, links } = readSeeds(tree);
  const site = { ...tree, root: repo.root, commonDir: repo.commonDir, links: links.map((link) => join(source, link)) };
  return confine(isolation, site, program);
}

// The one way to run a command in a tree. It gets the tree's folder and variables, and is confined as the tree is.
import { join } from "node:path";
import { type Capture, type Ending, runCaptured } from "../base/child/captured.ts";
import { type Finished, type Foreground, runInForeground } from "../base/child/foreground.ts";
import type { Program } from "../base/child/program.ts";
import { RimzError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import type { Repository } from "../git/repository.ts";
import { readIsolation } from "../sandbox/choice.ts";
import { confine, type ConfinedProgram } from "../sandbox/confine.ts";
import type { LaunchPaths } from "../sandbox/paths.ts";
import type { Report } from "../sandbox/supervisor/caller.ts";
import { callerEnvironment } from "./caller-environment.ts";
import { readSeeds } from "./seed/apply.ts";
import type { Context } from "./tree/context.ts";
import { keepingHooksPath } from "./tree/hooks-path.ts";
import type { Tree } from "./tree/trees.ts";

export interface TreeCommand extends Omit<ConfinedProgram, "terminal"> {
  /** Added to the caller's environment. */
  env?: Record<string, string> | undefined;
  /** The branch that is checked out, where it may have changed since the tree was made. */
  branch?: string | null | undefined;
}

/** Ready to start: if it is `confined`, its command line is the supervisor's. */
export type TreeProgram = Program & { argv: string[]; env: Record<string, string>; confined?: boolean };

/** Runs it unattended, with a time limit. A launch brings its program ready made. */
export async function captureInTree(
  context: Context,
  tree: Tree,
  command: TreeCommand | TreeProgram,
  capture: Capture,
): Promise<Ending> {
  const program = "cwd" in command ? command : await programFor(context, tree, command, { terminal: false });
  return keepingHooksPath(context.repo, tree, () => runCaptured(program, capture));
}

/** Runs it with the caller's input and output. What a supervisor reports becomes this command's own warning or error. */
export async function runAttended(program: TreeProgram, manner: Foreground, reporter: Reporter): Promise<Finished> {
  if (!program.confined) return runInForeground(program, manner);
  let error: RimzError | undefined;
  const onMessage = (message: unknown) => {
    const report = message as Report;
    if ("warning" in report) return reporter.warn(report.warning);
    const { failure } = report;
    error = Object.assign(new RimzError(failure.code, failure.message, failure.hint), { stack: failure.stack });
  };
  // A confined program that held the caller's terminal could type into their shell. The supervisor ends the daemons
  // itself, and its container may still serve other runs.
  const finished = await runInForeground(program, { ...manner, terminal: false, daemons: "spare", onMessage });
  if (error) throw error;
  return finished;
}

/** `onHost` is for the user's own shell, which no tree confines. */
export async function programFor(
  { repo, config, reporter }: Context,
  tree: Tree,
  { env, branch, ...command }: TreeCommand,
  { terminal, onHost = false }: { terminal: boolean; onHost?: boolean | undefined },
): Promise<TreeProgram> {
  const program = {
    argv: [...command.argv],
    cwd: tree.path,
    env: { ...callerEnvironment(tree.path), ...env, ...treeEnvironment(tree, branch), PWD: tree.path },
  };
  const choice = onHost ? undefined : readIsolation(tree.adminDir);
  if (!choice || choice.mode === "host") return program;
  const { prepareIsolation } = await import("../sandbox/preflight.ts");
  const isolation = await prepareIsolation(choice, { settings: config.isolation, reporter, inTree: true });
  return { ...program, argv: confine(isolation, isolationPaths(repo, tree), { ...command, terminal }), confined: true };
}

/** What panes and commands learn about their tree. */
export function treeEnvironment({ name, path, marker }: Tree, branch = marker.branch): Record<string, string> {
  return {
    RIMZ_WORKTREE_NAME: name,
    RIMZ_WORKTREE_PATH: path,
    RIMZ_WORKTREE_BRANCH: branch ?? "",
    RIMZ_WORKTREE_REPO_ROOT: marker.repo_root,
    RIMZ_PORT: String(marker.port ?? ""),
  };
}

export function isolationPaths({ root, commonDir }: Repository, tree: Tree): LaunchPaths {
  const { name, path, adminDir } = tree;
  const { source, links } = readSeeds(tree);
  return { name, path, adminDir, root, commonDir, links: links.map((link) => join(source, link)) };
}

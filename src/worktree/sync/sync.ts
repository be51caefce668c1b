// Installs a tree's dependencies from its lockfiles, through each manager's own shared cache.
import { runSetupStep } from "../../base/child/setup-step.ts";
import { RimzError } from "../../base/errors.ts";
import { findProgram } from "../../base/files.ts";
import { searchPathOutside } from "../../base/paths.ts";
import { shellLine } from "../../base/text.ts";
import { isConfined } from "../../sandbox/choice.ts";
import { callerEnvironment } from "../caller-environment.ts";
import { captureInTree } from "../run-command.ts";
import type { Context } from "../tree/context.ts";
import type { Marker } from "../tree/marker.ts";
import { requireIntact, type Tree } from "../tree/trees.ts";
import { type Lock, locksAt } from "./detect.ts";
import { SHIM_SETTINGS } from "./managers.ts";
import { forgetInstall, recordInstall, staleLocks } from "./state.ts";

const TIMEOUT_MS = 30 * 60_000;
const SWITCH_OFF = "turn sync off with `rimz config set agents.worktree.sync false`";
const RENAME_SHRINKWRAP =
  "npm 12 does not read npm-shrinkwrap.json: run `git mv npm-shrinkwrap.json package-lock.json` and commit";

type Step = { lock: Lock } & ({ runs: string[][]; env: Record<string, string> } | { skipped: string });

/** The paths that match these pathspecs and differ from the tree's base. */
type Changes = (pathspecs: string[]) => Promise<string[]>;

/** Returns the managers that ran. The caller holds the tree's lock. */
export async function syncDependencies(context: Context, tree: Tree): Promise<string[]> {
  const ran: string[] = [];
  for (const step of await stepsFor(context, tree)) {
    const { lock } = step;
    if ("skipped" in step) {
      context.reporter.warn(`${skipNote(step)}; to install them, run \`${plainCommand(lock)}\` in ${tree.name}`);
      continue;
    }
    context.reporter.step(`installing the dependencies of ${tree.name} with ${lock.manager.program}`);
    forgetInstall(tree, lock);
    for (const args of step.runs) await install(context, tree, lock, args, step.env);
    recordInstall(tree, lock);
    ran.push(lock.manager.program);
  }
  return ran;
}

/** A dry run's lines for a tree that exists. */
export async function previewSync(context: Context, tree: Tree): Promise<string[]> {
  return describe(await stepsFor(context, tree), tree);
}

/** A dry run's lines for a tree that would be made at `commit`. */
export async function previewFirstSync({ repo, config }: Context, marker: Marker, commit: string): Promise<string[]> {
  if (!config.agents.worktree.sync) return [];
  const changes: Changes = (pathspecs) =>
    repo.git.fields(["diff-tree", "-r", "--name-only", "-z", marker.base_ref, commit, "--", ...pathspecs]);
  const steps = (await locksAt(repo, commit)).map((lock) => stepFor(lock, marker, changes));
  return describe(await Promise.all(steps), { path: marker.worktree_path, marker });
}

async function stepsFor({ config }: Context, tree: Tree): Promise<Step[]> {
  const stale = config.agents.worktree.sync ? staleLocks(tree) : [];
  if (stale.length === 0) return [];
  requireIntact(tree);
  // The next job in a slot cannot know what the last one installed, so there the install runs in isolation.
  if (isConfined(tree) && !tree.marker.pool && !tree.marker.scratch)
    return stale.map((lock) => ({ lock, skipped: "a confined tree's files are never run on the host" }));
  const args = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=dirty", tree.marker.base_ref];
  const changes: Changes = (pathspecs) => tree.git.fields([...args, "--", ...pathspecs]);
  return Promise.all(stale.map((lock) => stepFor(lock, tree.marker, changes)));
}

async function stepFor(lock: Lock, { untrusted }: Marker, changes: Changes): Promise<Step> {
  const { manager } = lock;
  if (!untrusted) return { lock, runs: [manager.install(lock.content)], env: {} };
  const { guarded, output, program } = manager;
  if (!guarded) return { lock, skipped: `${program} cannot be kept from running a pull request's code` };
  const [changed] = await changes([
    ...[...guarded.settings, ...SHIM_SETTINGS].map((pattern) => `:(icase)${pattern}`),
    ...(lock.usesVolta ? [":(icase)*.json"] : []),
    ...(output ? [`:(icase,glob)**/${output}`, `:(icase,glob)**/${output}/**`] : []),
  ]);
  if (changed)
    return { lock, skipped: `the pull request changes ${changed}, which could make ${program} run its code` };
  return { lock, runs: guarded.runs, env: guarded.env ?? {} };
}

async function install(
  context: Context,
  tree: Tree,
  lock: Lock,
  args: string[],
  extra: Record<string, string>,
): Promise<void> {
  // A container has a PATH and programs of its own.
  const { path, ...search } = isConfined(tree) ? { path: lock.manager.program } : requireProgram(tree, lock);
  const command = { argv: [path, ...args], env: { GIT_TERMINAL_PROMPT: "0", ...extra, ...search } };
  const failure = await runSetupStep(TIMEOUT_MS, (capture) => captureInTree(context, tree, command, capture));
  if (!failure) return;
  const lacksLockfile =
    lock.file === "npm-shrinkwrap.json" && /with an existing(?![^]*shrinkwrap)/.test(failure.output);
  throw new RimzError(
    failure.timedOut ? "TIMEOUT" : "ERROR",
    `\`${shellLine([lock.manager.program, ...args])}\` failed in ${tree.name}: ${failure.reason}${failure.output}`,
    `${lacksLockfile ? RENAME_SHRINKWRAP : "fix what it reports"}, or ${SWITCH_OFF}`,
  );
}

/** An entry such as ./node_modules/.bin would let a pull request supply the manager itself. */
function requireProgram({ path: folder, marker }: Pick<Tree, "path" | "marker">, { manager, file }: Lock) {
  const usable = (searchPath = "") => (marker.untrusted ? searchPathOutside(folder, searchPath) : searchPath);
  const PATH = usable(callerEnvironment(folder).PATH);
  // The manager itself may be installed only in the caller's checkout.
  const path = findProgram(manager.program, PATH) ?? findProgram(manager.program, usable(process.env.PATH));
  if (path) return { path, PATH };
  throw new RimzError(
    "MISSING_DEPENDENCY",
    `${file} needs ${manager.program}, which is not on PATH`,
    `install ${manager.program}, or ${SWITCH_OFF}`,
  );
}

function describe(steps: Step[], tree: Pick<Tree, "path" | "marker">): string[] {
  return steps.flatMap((step) => {
    if ("skipped" in step) return `# ${skipNote(step)}`;
    requireProgram(tree, step.lock);
    return step.runs.map(
      (args) => `(${shellLine(["cd", tree.path])} && ${shellLine([step.lock.manager.program, ...args])})`,
    );
  });
}

function skipNote({ lock, skipped }: Extract<Step, { skipped: string }>): string {
  return `the dependencies in ${lock.file} are not installed: ${skipped}`;
}

function plainCommand({ manager, content }: Lock): string {
  return shellLine([manager.program, ...manager.install(content)]);
}

// Runs on the host beside one confined program: sets its isolation up, carries commits in and out, and clears up after.
import { once, setMaxListeners } from "node:events";
import type { Server } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { runTool } from "../../base/child/tool.ts";
import { startWatchdog } from "../../base/child/watchdog.ts";
import { messageOf, RimzError, toRimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { catchInterrupts } from "../../base/interrupts.ts";
import { isInside, outsideAnyPane, ownProgram, searchPathOutside } from "../../base/paths.ts";
import { exitCodeOf } from "../../base/processes.ts";
import type { Reporter } from "../../base/reporter.ts";
import { NO_HOOKS_FLAGS } from "../../git/hooks.ts";
import { openSandbox } from "../bubblewrap/sandbox.ts";
import { collectRuns } from "../collect.ts";
import type { ConfinedCommand } from "../confine.ts";
import { openContainer } from "../docker/container.ts";
import type { Invocation, Isolator } from "../isolator.ts";
import type { HostRule } from "../network/hosts.ts";
import { openNetwork } from "../network/serve.ts";
import { networkOf } from "../network/sharing.ts";
import { choicePath, hasBeenConfined, INSIDE, stateFolder, type TreePaths, withIsolationLock } from "../paths.ts";
import { createPrivateRepository, writePrivateConfig, writePrivateRules } from "../repository/create.ts";
import type { RunGit } from "../repository/repo-access.ts";
import { stampOf } from "../repository/stamps.ts";
import { refreshViews, stampOfSubmodules } from "../repository/submodule-views.ts";
import { surveyTree } from "../repository/survey.ts";
import { syncStatePath } from "../repository/sync-state.ts";
import { syncRepositories } from "../repository/sync.ts";
import { addRun, otherLiveRuns, type Run } from "../runs.ts";
import { stageCredentials } from "../secrets/credentials.ts";
import { erase, installHelpers, makeRunFolder, makeStateFolder, runFolder, stageFiles } from "../state-folder.ts";
import { confinedEnvironment, listedHosts } from "./environment.ts";
import { keepSeparating, separateHardLinks } from "./hard-links.ts";
import { createMessageRelay } from "./messages.ts";
import { createToolRelay } from "./tools.ts";
import { treeMounts } from "./tree-mounts.ts";

/** Shorter shows commits sooner; each look costs a few dozen `stat` calls. */
const WATCH_INTERVAL_MS = 250;

type HeldSignals = { first?: NodeJS.Signals; forward?: (signal: NodeJS.Signals) => void };

/** Starts a command line on the host, tells its pid, and returns its exit code. */
type Starter = (invocation: Invocation, onSpawn: (pid: number) => void) => Promise<number>;

/**
 * Returns the program's exit code. Nothing here ever runs it unconfined. The program gets this process's folder and
 * environment, and both are changed meanwhile.
 */
export async function supervise(command: ConfinedCommand, reporter: Reporter, start: Starter): Promise<number> {
  // No signal may end a supervisor before the work is collected. A terminal sends its own keys' signals to the program.
  const signals: HeldSignals = {};
  const release = catchInterrupts((signal) => {
    signals.first ??= signal;
    if (!command.terminal || signal === "SIGHUP" || signal === "SIGTERM") signals.forward?.(signal);
  });
  try {
    return await runAndCollect(command, reporter, start, signals);
  } catch (error) {
    if (signals.first) return exitCodeOf(null, signals.first);
    const { code, message, hint } = toRimzError(error);
    const failure = `${command.argv[0]} was not started in ${command.isolation.mode} isolation: ${message}`;
    throw Object.assign(new RimzError(code, failure, hint), error instanceof Error && { stack: error.stack });
  } finally {
    release();
  }
}

async function runAndCollect(
  command: ConfinedCommand,
  reporter: Reporter,
  start: Starter,
  signals: HeldSignals,
): Promise<number> {
  const { tree } = command;
  const cwd = isInside(tree.path, process.cwd()) ? process.cwd() : tree.path;
  leaveTree(tree.path);
  const warn = (error: unknown) =>
    reporter.warn(`the work in ${tree.name} may not be published yet: ${messageOf(error)}`);

  const { run, isolator, readOnly, dismissWatchdog } = await withIsolationLock(tree.adminDir, () =>
    setUp(command, warn),
  );
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  const watcher = watchRepositories(command, run, isolator, ended.signal);
  try {
    const listed = listedHosts(command, stageCredentials(command, run.id));
    const separate = () => separateHardLinks(tree.path, readOnly, isolator, ended.signal);
    await separate();
    void keepSeparating(separate, ended.signal);
    await openSockets(command, run, listed, ended.signal);
    if (signals.first) return exitCodeOf(null, signals.first);
    const invocation = isolator.wrap(invocationOf(command, run, isolator, listed), { cwd, terminal: command.terminal });
    return await start(invocation, (pid) => (signals.forward = (signal) => void isolator.signal(pid, signal)));
  } finally {
    signals.forward = undefined;
    ended.abort();
    await watcher;
    await withIsolationLock(tree.adminDir, async () => {
      for (const note of await collectRuns(tree)) reporter.warn(note);
      void dismissWatchdog();
    }).catch((error: unknown) => {
      // After a signal, it most likely hit one of these steps too, and the watchdog repeats them.
      if (!signals.first) warn(error);
    });
  }
}

/** This process runs programs on the host, so it must never find one in the tree. */
function leaveTree(tree: string): void {
  process.chdir("/");
  process.env.PATH = searchPathOutside(tree);
}

async function setUp(command: ConfinedCommand, warn: (error: unknown) => void) {
  const { tree, isolation } = command;
  if (!entryAt(choicePath(tree.adminDir)))
    throw new RimzError("NOT_FOUND", `${tree.name} is no longer a confined tree`, "launch it again");
  const alone = otherLiveRuns(tree.adminDir).length === 0;
  if (alone) await collectRuns(tree).catch(warn);

  const engine = isolation.mode === "docker" ? isolation.runtime.program : undefined;
  const prepareFolders = async () => {
    await prepareFirstRun(tree);
    makeStateFolder(command, engine);
    if (alone) installHelpers(tree.adminDir);
    // Closing a pane signals every process in it, this one's own clean-up included.
    return startWatchdog([...ownProgram("collect"), JSON.stringify(tree)], outsideAnyPane());
  };
  const [survey, dismissWatchdog] = await Promise.all([surveyTree(tree), prepareFolders()]);
  writePrivateRules(tree, survey);
  if (alone) writePrivateConfig(tree, survey);

  const mounts = treeMounts(tree, survey, isolation.settings);
  await refreshViews(tree, survey.submodules);
  const run = addRun(tree.adminDir, { engine, sealed: survey.submodules, address: addressOf(command) });
  makeRunFolder(tree.adminDir, run.id);
  const isolator =
    isolation.mode === "sandbox"
      ? await openSandbox(isolation.bubblewrap, command, run.id, mounts)
      : await openContainer(isolation, tree, networkOf(isolation), run.id, mounts);
  await syncRepositories(tree, { running: true, inside: gitInside(command, isolator) }).catch(warn);
  const readOnly = mounts.filter(({ access, target }) => access === "read" && isInside(tree.path, target));
  return { run, isolator, readOnly: readOnly.map(({ target }) => target), dismissWatchdog };
}

/** Does nothing in a tree where a confined program has run before. Needs the isolation lock. */
async function prepareFirstRun(tree: TreePaths): Promise<void> {
  if (entryAt(syncStatePath(tree.adminDir))) return;
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  if (!hasBeenConfined(tree.adminDir)) await erase(stateFolder(tree.adminDir));
  await createPrivateRepository(tree);
}

function addressOf({ agent, terminal }: ConfinedCommand): Run["address"] {
  const { RIMZ_PANE: pane, RIMZ_HANDLE: handle, RIMZ_CHANNEL: channel } = process.env;
  return agent && terminal && pane && handle && channel ? { pane, handle, channel } : undefined;
}

/** Opens the run's sockets, until `signal`. */
async function openSockets(
  command: ConfinedCommand,
  { id }: Run,
  listed: HostRule[],
  signal: AbortSignal,
): Promise<void> {
  const folder = runFolder(command.tree.adminDir, id);
  const listen = (server: Server, name: string) => once(server.listen({ path: join(id, name), signal }), "listening");
  const network = networkOf(command.isolation) === "own" ? await openNetwork(command, id, listed, signal) : [];
  // A socket's path may be only about a hundred bytes long, and a relative one always is. Node deletes that same
  // path on closing, from wherever it is by then, so the id keeps it from being anybody else's.
  process.chdir(dirname(folder));
  await listen(createMessageRelay(command.tree, folder, signal), "messages.sock");
  await listen(createToolRelay(command.tree, signal), "mcp.sock");
  for (const [name, server] of network) await listen(server, name);
  process.chdir("/");
}

function invocationOf(command: ConfinedCommand, run: Run, isolator: Isolator, listed: HostRule[]): Invocation {
  const rename = stageFiles(command, run.id);
  const [program = "", ...args] = command.argv;
  const variables = Object.entries({ ...confinedEnvironment(command, run.id, listed), ...isolator.env });
  return {
    argv: ["/bin/sh", join(INSIDE.bin, "enter"), isolator.programFor(program), ...args.map(rename)],
    env: Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, rename(value)]]))),
  };
}

async function watchRepositories(
  command: ConfinedCommand,
  { sealed }: Run,
  isolator: Isolator,
  signal: AbortSignal,
): Promise<void> {
  const { tree } = command;
  const sync = () => syncRepositories(tree, { running: true, inside: gitInside(command, isolator) });
  let syncedStamp: string | undefined;
  let viewed: string | undefined;
  let pause = WATCH_INTERVAL_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    try {
      const submodules = stampOfSubmodules(tree, sealed);
      if (submodules !== viewed) await withIsolationLock(tree.adminDir, () => refreshViews(tree, sealed));
      viewed = submodules;
      const stamp = stampOf(tree);
      if (stamp !== syncedStamp) await withIsolationLock(tree.adminDir, sync);
      syncedStamp = stamp;
      pause = WATCH_INTERVAL_MS;
    } catch {
      // Most often somebody's git held a lock. The screen is the program's, so what lasts is reported at the end.
      pause = Math.min(pause * 2, 8000);
    }
  }
}

/** Podman exits 0 when a signal cuts it short, so a last NUL on the output is the only proof that git succeeded. */
function gitInside({ tree }: ConfinedCommand, isolator: Isolator): RunGit {
  const git = ["/bin/sh", "-c", `git ${NO_HOOKS_FLAGS} "$@" && printf '\\0'`, "git"];
  return async (args, input) => {
    const inside = { argv: [...git, ...args], env: { ...isolator.env, HOME: "/" } };
    const { argv, env } = isolator.wrap(inside, { cwd: tree.path, terminal: false });
    const output = await runTool(argv, { env, input });
    if (output.at(-1) !== 0) throw new Error(`git ${args[0]} was cut short`);
    return output.subarray(0, -1);
  };
}

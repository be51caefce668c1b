// Runs on the host beside one confined program: sets the boundary up, carries commits across it, and clears up after.
import { once, setMaxListeners } from "node:events";
import type { Server } from "node:net";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { startWatchdog } from "../base/child/watchdog.ts";
import { messageOf, RimzError, toRimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { isInside, ownProgram, searchPathOutside } from "../base/paths.ts";
import { exitCodeOf } from "../base/processes.ts";
import type { Reporter } from "../base/reporter.ts";
import { NO_HOOKS_FLAGS } from "../git/hooks.ts";
import { treeMounts } from "./boundary.ts";
import { openSandbox } from "./bubblewrap.ts";
import { settleEntries } from "./collect.ts";
import type { Plan } from "./confine.ts";
import { openContainer } from "./container.ts";
import type { Enclosure, Invocation } from "./enclosure.ts";
import { addEntry, type Entry, otherLiveEntries } from "./entries.ts";
import { confinedEnvironment, listedHosts } from "./environment.ts";
import { prepareFirstEntry } from "./first-entry.ts";
import { keepSeparating, separateHardLinks } from "./hard-links.ts";
import { HeldSignals } from "./held-signals.ts";
import { createMessageRelay } from "./messages.ts";
import type { HostRule } from "./network/hosts.ts";
import { openNetwork } from "./network/serve.ts";
import { networkOf } from "./network/sharing.ts";
import { writePrivateConfig, writePrivateRules } from "./repository/create.ts";
import { stampOf } from "./repository/files.ts";
import type { Git } from "./repository/sides.ts";
import { refreshViews, stampOfSubmodules } from "./repository/submodule-views.ts";
import { surveyTree } from "./repository/survey.ts";
import { syncRepositories } from "./repository/sync.ts";
import { stageCredentials } from "./secrets/credentials.ts";
import { choicePath, INSIDE, withIsolationLock } from "./site.ts";
import { entryFolder, installHelpers, makeEntryFolder, makeStateFolder, stageFiles } from "./state.ts";
import { environmentOutsidePane, runTool } from "./tool.ts";

/** Shorter shows commits sooner; each look costs a few dozen `stat` calls. */
const WATCH_INTERVAL_MS = 250;

/** Starts a command line on the host, tells its pid, and returns its exit code. */
type Runner = (invocation: Invocation, onSpawn: (pid: number) => void) => Promise<number>;

/**
 * Returns the program's exit code. Nothing here ever runs it unconfined. The program gets this process's folder and
 * environment, and both are changed meanwhile.
 */
export async function supervise(plan: Plan, reporter: Reporter, run: Runner): Promise<number> {
  const signals = new HeldSignals(plan.terminal);
  try {
    return await accompany(plan, reporter, run, signals);
  } catch (error) {
    if (signals.first) return exitCodeOf(null, signals.first);
    const { code, message, hint } = toRimzError(error);
    const failure = `${plan.argv[0]} was not started in ${plan.isolation.mode} isolation: ${message}`;
    throw Object.assign(new RimzError(code, failure, hint), error instanceof Error && { stack: error.stack });
  } finally {
    signals.release();
  }
}

async function accompany(plan: Plan, reporter: Reporter, run: Runner, signals: HeldSignals): Promise<number> {
  const { site } = plan;
  const cwd = isInside(site.path, process.cwd()) ? process.cwd() : site.path;
  leaveTree(site.path);
  const warn = (error: unknown) =>
    reporter.warn(`the work in ${site.name} may not be published yet: ${messageOf(error)}`);

  const { entry, enclosure, readOnly, dismissWatchdog } = await withIsolationLock(site.adminDir, () =>
    enter(plan, warn),
  );
  const ended = new AbortController();
  setMaxListeners(0, ended.signal);
  const watcher = watchRepositories(plan, entry, enclosure, ended.signal);
  try {
    const listed = listedHosts(plan, stageCredentials(plan, entry.id));
    const separate = () => separateHardLinks(site.path, readOnly, enclosure, ended.signal);
    await separate();
    void keepSeparating(separate, ended.signal);
    await serve(plan, entry, listed, ended.signal);
    if (signals.first) return exitCodeOf(null, signals.first);
    const invocation = enclosure.wrap(invocationOf(plan, entry, enclosure, listed), { cwd, terminal: plan.terminal });
    return await run(invocation, (pid) => (signals.forward = (signal) => void enclosure.signal(pid, signal)));
  } finally {
    signals.forward = undefined;
    ended.abort();
    await watcher;
    await withIsolationLock(site.adminDir, async () => {
      for (const note of await settleEntries(site)) reporter.warn(note);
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

async function enter(plan: Plan, warn: (error: unknown) => void) {
  const { site, isolation } = plan;
  if (!entryAt(choicePath(site.adminDir)))
    throw new RimzError("NOT_FOUND", `${site.name} is no longer a confined tree`, "launch it again");
  const alone = otherLiveEntries(site.adminDir).length === 0;
  if (alone) await settleEntries(site).catch(warn);

  const engine = isolation.mode === "docker" ? isolation.runtime.program : undefined;
  const furnish = async () => {
    await prepareFirstEntry(site);
    makeStateFolder(plan, engine);
    if (alone) installHelpers(site.adminDir);
    // Closing a pane signals every process in it, this one's own clean-up included.
    return startWatchdog([...ownProgram("collect"), JSON.stringify(site)], environmentOutsidePane());
  };
  const [survey, dismissWatchdog] = await Promise.all([surveyTree(site), furnish()]);
  writePrivateRules(site, survey);
  if (alone) writePrivateConfig(site, survey);

  const mounts = treeMounts(site, survey, isolation.settings);
  await refreshViews(site, survey.submodules);
  const entry = addEntry(site.adminDir, { engine, sealed: survey.submodules, address: addressOf(plan) });
  makeEntryFolder(site.adminDir, entry.id);
  const enclosure =
    isolation.mode === "sandbox"
      ? await openSandbox(isolation.bubblewrap, plan, entry.id, mounts)
      : await openContainer(isolation, plan, entry.id, mounts);
  await syncRepositories(site, { running: true, inside: gitInside(plan, enclosure) }).catch(warn);
  const readOnly = mounts.filter(({ access, target }) => access === "read" && isInside(site.path, target));
  return { entry, enclosure, readOnly: readOnly.map(({ target }) => target), dismissWatchdog };
}

function addressOf({ agent, terminal }: Plan): Entry["address"] {
  const { RIMZ_PANE: pane, RIMZ_HANDLE: handle, RIMZ_CHANNEL: channel } = process.env;
  return agent && terminal && pane && handle && channel ? { pane, handle, channel } : undefined;
}

/** Opens the entry's sockets, until `signal`. */
async function serve(plan: Plan, { id }: Entry, listed: HostRule[], signal: AbortSignal): Promise<void> {
  const folder = entryFolder(plan.site.adminDir, id);
  const listen = (server: Server, name: string) => once(server.listen({ path: join(id, name), signal }), "listening");
  const network = networkOf(plan.isolation) === "own" ? await openNetwork(plan, id, listed, signal) : [];
  // A socket's path may be only about a hundred bytes long, and a relative one always is. Node deletes that same
  // path on closing, from wherever it is by then, so the id keeps it from being anybody else's.
  process.chdir(dirname(folder));
  await listen(createMessageRelay(plan.site, folder, signal), "messages.sock");
  for (const [name, server] of network) await listen(server, name);
  process.chdir("/");
}

function invocationOf(plan: Plan, entry: Entry, enclosure: Enclosure, listed: HostRule[]): Invocation {
  const rename = stageFiles(plan, entry.id);
  const [program = "", ...args] = plan.argv;
  const variables = Object.entries({ ...confinedEnvironment(plan, entry.id, listed), ...enclosure.env });
  return {
    argv: ["/bin/sh", join(INSIDE.bin, "enter"), enclosure.programFor(program), ...args.map(rename)],
    env: Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, rename(value)]]))),
  };
}

async function watchRepositories(
  plan: Plan,
  { sealed }: Entry,
  enclosure: Enclosure,
  signal: AbortSignal,
): Promise<void> {
  const { site } = plan;
  const sync = () => syncRepositories(site, { running: true, inside: gitInside(plan, enclosure) });
  let synced: string | undefined;
  let viewed: string | undefined;
  let pause = WATCH_INTERVAL_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    try {
      const submodules = stampOfSubmodules(site, sealed);
      if (submodules !== viewed) await withIsolationLock(site.adminDir, () => refreshViews(site, sealed));
      viewed = submodules;
      const stamp = stampOf(site);
      if (stamp !== synced) await withIsolationLock(site.adminDir, sync);
      synced = stamp;
      pause = WATCH_INTERVAL_MS;
    } catch {
      // Most often somebody's git held a lock. The screen is the program's, so what lasts is reported at the end.
      pause = Math.min(pause * 2, 8000);
    }
  }
}

/** Podman exits 0 when a signal cuts it short, so a last NUL on the output is the only proof that git succeeded. */
function gitInside({ site }: Plan, enclosure: Enclosure): Git {
  const git = ["/bin/sh", "-c", `git ${NO_HOOKS_FLAGS} "$@" && printf '\\0'`, "git"];
  return async (args, input) => {
    const inside = { argv: [...git, ...args], env: { ...enclosure.env, HOME: "/" } };
    const { argv, env } = enclosure.wrap(inside, { cwd: site.path, terminal: false });
    const output = await runTool(argv, { env, input });
    if (output.at(-1) !== 0) throw new Error(`git ${args[0]} was cut short`);
    return output.subarray(0, -1);
  };
}

// Runs on the host beside one confined program: sets the boundary up, carries commits across it, and clears up after.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf, RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { isInside } from "../base/paths.ts";
import { exitCodeOf, INTERRUPTS } from "../base/processes.ts";
import type { Reporter } from "../base/reporter.ts";
import { treeMounts } from "./boundary.ts";
import { openSandbox } from "./bubblewrap.ts";
import { settleEntries } from "./collect.ts";
import type { Plan } from "./confine.ts";
import { openContainer } from "./container.ts";
import type { Enclosure, Invocation } from "./enclosure.ts";
import { addEntry, type Entry, otherLiveEntries } from "./entries.ts";
import { confinedEnvironment, reachableHosts } from "./environment.ts";
import { noteFilters } from "./filters.ts";
import { createProxy } from "./firewall.ts";
import { createMessageRelay } from "./messages.ts";
import { agreementPath } from "./repository/agreement.ts";
import { createPrivateRepository, writePrivateConfig, writePrivateRules } from "./repository/create.ts";
import { stampOf } from "./repository/files.ts";
import type { Git } from "./repository/sides.ts";
import { surveyTree } from "./repository/survey.ts";
import { syncRepositories } from "./repository/sync.ts";
import { choicePath, INSIDE, stateFolder, withIsolationLock } from "./site.ts";
import { entryFolder, erase, installHelpers, makeStateFolder, stageCredentials, stageFiles } from "./state.ts";
import { runTool } from "./tool.ts";
import { appointUnderstudy } from "./understudy.ts";

/** Shorter shows commits sooner; each look costs a few dozen `stat` calls. */
const WATCH_INTERVAL_MS = 250;

/** Returns the program's exit code. Nothing here ever runs it unconfined. */
export async function supervise(plan: Plan, reporter: Reporter): Promise<number> {
  const { site } = plan;
  const cwd = isInside(site.path, process.cwd()) ? process.cwd() : site.path;
  leaveTree(site.path);
  const signals = catchSignals(plan.terminal);
  const warn = (error: unknown) =>
    reporter.warn(`the work in ${site.name} may not be published yet: ${messageOf(error)}`);

  const dismissUnderstudy = appointUnderstudy(site);
  const { entry, enclosure } = await withIsolationLock(site.adminDir, () => enter(plan, warn));
  const watching = new AbortController();
  const watcher = watchRepositories(plan, enclosure, watching.signal);
  try {
    await serve(plan, entry);
    const [first] = signals.caught;
    if (first) return exitCodeOf(null, first);
    const invocation = enclosure.wrap(invocationOf(plan, entry, enclosure), { cwd, terminal: plan.terminal });
    return await run(invocation, enclosure, signals);
  } finally {
    watching.abort();
    await watcher;
    await withIsolationLock(site.adminDir, async () => {
      for (const note of await settleEntries(site)) reporter.warn(note);
      dismissUnderstudy();
    }).catch((error: unknown) => {
      // After a signal, it most likely hit one of these steps too, and the understudy repeats them.
      if (signals.caught.length === 0) warn(error);
    });
  }
}

/** This process runs programs on the host, so it must never find one in the tree. */
function leaveTree(tree: string): void {
  process.chdir("/");
  const folders = (process.env.PATH ?? "").split(delimiter);
  process.env.PATH = folders.filter((folder) => isAbsolute(folder) && !isInside(tree, resolve(folder))).join(delimiter);
}

async function enter(plan: Plan, warn: (error: unknown) => void): Promise<{ entry: Entry; enclosure: Enclosure }> {
  const { site, isolation } = plan;
  if (!entryAt(choicePath(site.adminDir)))
    throw new RimzError("NOT_FOUND", `${site.name} is no longer a confined tree`, "launch it again");
  const alone = otherLiveEntries(site.adminDir).length === 0;
  if (alone) await settleEntries(site).catch(warn);

  const isFirst = !entryAt(agreementPath(site.adminDir));
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  if (isFirst) await erase(stateFolder(site.adminDir));
  const [survey] = await Promise.all([surveyTree(site), isFirst && createPrivateRepository(site)]);
  noteFilters(site.adminDir, survey.settings);
  writePrivateRules(site, survey);
  if (alone) {
    writePrivateConfig(site, survey);
    installHelpers(site.adminDir);
  }

  const engine = isolation.mode === "docker" ? isolation.runtime.program : undefined;
  const mounts = treeMounts(site, survey);
  makeStateFolder(plan, engine);
  const entry = addEntry(site.adminDir, { engine, sealed: survey.submodules, address: addressOf(plan) });
  stageCredentials(plan, entry.id);
  const enclosure =
    isolation.mode === "sandbox"
      ? openSandbox(isolation.bubblewrap, plan, entry.id, mounts)
      : await openContainer(isolation, plan, entry.id, mounts);
  await syncRepositories(site, { running: true, inside: gitInside(plan, enclosure) }).catch(warn);
  return { entry, enclosure };
}

function addressOf({ agent, terminal }: Plan): Entry["address"] {
  const { RIMZ_PANE: pane, RIMZ_HANDLE: handle, RIMZ_CHANNEL: channel } = process.env;
  return agent && terminal && pane && handle && channel ? { pane, handle, channel } : undefined;
}

async function serve(plan: Plan, entry: Entry): Promise<void> {
  const folder = entryFolder(plan.site.adminDir, entry.id);
  // A socket's path may be only about a hundred bytes long, and a relative one always is.
  process.chdir(folder);
  await once(createMessageRelay(plan.site, folder).listen("messages.sock"), "listening");
  if (plan.isolation.firewall) await once((await createProxy(reachableHosts(plan))).listen("proxy.sock"), "listening");
  process.chdir("/");
}

function invocationOf(plan: Plan, entry: Entry, enclosure: Enclosure): Invocation {
  const rename = stageFiles(plan, entry.id);
  const [program = "", ...args] = plan.argv;
  const variables = Object.entries({ ...confinedEnvironment(plan, entry.id), ...enclosure.env });
  return {
    argv: ["/bin/sh", join(INSIDE.bin, "enter"), enclosure.programFor(program), ...args.map(rename)],
    env: Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, rename(value)]]))),
  };
}

interface Signals {
  caught: NodeJS.Signals[];
  forward?: (signal: NodeJS.Signals) => void;
}

/** No signal may end this process before the work is collected. A terminal sends its own keys' signals to the program. */
function catchSignals(terminal: boolean): Signals {
  const signals: Signals = { caught: [] };
  for (const signal of INTERRUPTS) {
    process.on(signal, () => {
      signals.caught.push(signal);
      if (!terminal || signal === "SIGHUP" || signal === "SIGTERM") signals.forward?.(signal);
    });
  }
  return signals;
}

function run({ argv: [program = "", ...args], env }: Invocation, enclosure: Enclosure, signals: Signals) {
  return new Promise<number>((resolve, reject) => {
    const child = spawn(program, args, { env, stdio: "inherit" });
    signals.forward = (signal) => child.pid && void enclosure.signal(child.pid, signal);
    child.on("error", reject).on("exit", (code, signal) => {
      signals.forward = undefined;
      resolve(exitCodeOf(code, signal));
    });
  });
}

async function watchRepositories(plan: Plan, enclosure: Enclosure, signal: AbortSignal): Promise<void> {
  const { site } = plan;
  const sync = () => syncRepositories(site, { running: true, inside: gitInside(plan, enclosure) });
  let synced: string | undefined;
  let pause = WATCH_INTERVAL_MS;
  while (await delay(pause, true, { signal }).catch(() => false)) {
    try {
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

function gitInside({ site }: Plan, enclosure: Enclosure): Git {
  return (args, input) => {
    const inside = { argv: ["git", "-c", "core.hooksPath=/dev/null", ...args], env: { ...enclosure.env, HOME: "/" } };
    const { argv, env } = enclosure.wrap(inside, { cwd: site.path, terminal: false });
    return runTool(argv, { env, input });
  };
}

// Brings a tree up to date with what was done inside, even when the supervisor did not live to do it.
import { rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { endChildren, presenceOf, sendSignal } from "../base/processes.ts";
import { containerName, signalEntry, stopContainer } from "./container.ts";
import { dropEntry, type Entry, listEntries, otherLiveEntries, sealedInAll } from "./entries.ts";
import { releaseTreePorts } from "./network/tree-ports.ts";
import { disarmInnerRepositories } from "./repository/disarm.ts";
import { syncRepositories } from "./repository/sync.ts";
import { portsFolder, type TreeSite, withIsolationLock } from "./site.ts";
import { entryFolder } from "./state.ts";

export interface Collected {
  /** Why the tree may lack work that was done inside. */
  problem?: string;
}

/** How long a supervisor whose program has ended may take to publish its work, and as long again to die. */
const SETTLE_PATIENCE_MS = 2000;

/** `stop` first ends the confined programs. */
export async function collectWork(site: TreeSite, { stop = false } = {}): Promise<Collected> {
  const { adminDir } = site;
  try {
    if (stop) await Promise.all(otherLiveEntries(adminDir).map((entry) => stopEntry(adminDir, entry)));
    if (listEntries(adminDir).length > 0) await withIsolationLock(adminDir, () => settleEntries(site));
    return {};
  } catch (error) {
    return { problem: `the work done in isolation could not be collected: ${messageOf(error)}` };
  }
}

/** Publishes the work of every entry, and closes all but those of other live processes. Needs the lock. */
export async function settleEntries(site: TreeSite): Promise<string[]> {
  const { adminDir } = site;
  const entries = listEntries(adminDir);
  if (entries.length === 0) return [];
  const live = otherLiveEntries(adminDir).map(({ id }) => id);
  if (live.length > 0) {
    await syncRepositories(site, { running: true });
    for (const entry of entries.filter(({ id }) => !live.includes(id))) {
      if (entry.engine) await signalEntry(entry.engine, containerName(adminDir), entry.id, "SIGKILL");
      closeEntry(adminDir, entry);
    }
    return [];
  }

  // Commits go first: they matter most, and need neither the engine nor a walk of the tree.
  await syncRepositories(site, { running: true }).catch(() => {});
  const engine = entries.find((entry) => entry.engine)?.engine;
  if (engine) await stopContainer(engine, containerName(adminDir));
  const disarmed = await disarmInnerRepositories(site, sealedInAll(entries));
  const saved = await syncRepositories(site, { running: false });
  for (const entry of entries) closeEntry(adminDir, entry);
  return [
    ...disarmed.map((path) => `git would have trusted ${path}, so it was renamed to end in .disarmed`),
    ...(saved ? [`commits made beside the tree's branch are kept; see \`git for-each-ref ${saved}\``] : []),
  ];
}

/** The supervisor is spared if it closes its entry: that of a headless launch has a caller waiting for its answer. */
async function stopEntry(adminDir: string, entry: Entry): Promise<void> {
  const { id, pid, engine } = entry;
  // Its pid means another process here.
  if (presenceOf(entry) === "unseen") return;
  // An engine's client would quit on a signal before the program had heard it from the supervisor.
  const ended = endChildren(pid, { firstSignal: engine ? "SIGCONT" : "SIGTERM" });
  for (const signal of ["SIGTERM", "SIGCONT"] as const) sendSignal(pid, signal);
  await ended;
  const isLive = () => otherLiveEntries(adminDir).some((other) => other.id === id);
  for (const killAt = Date.now() + SETTLE_PATIENCE_MS; isLive() && Date.now() < killAt + SETTLE_PATIENCE_MS;) {
    if (Date.now() >= killAt) sendSignal(pid, "SIGKILL");
    await delay(10);
  }
}

function closeEntry(adminDir: string, entry: Entry): void {
  rmSync(entryFolder(adminDir, entry.id), { recursive: true, force: true });
  releaseTreePorts(portsFolder(adminDir), entry.id);
  dropEntry(adminDir, entry);
}

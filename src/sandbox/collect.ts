// Brings a tree up to date with what was done inside, even when the supervisor did not live to do it.
import { rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { endChildren, presenceOf, sendSignal } from "../base/processes.ts";
import { containerName, signalRun, stopContainer } from "./docker/container.ts";
import { releaseTreePorts } from "./network/tree-ports.ts";
import { portsFolder, type TreePaths, withIsolationLock } from "./paths.ts";
import { disarmInnerRepositories } from "./repository/disarm.ts";
import { syncRepositories } from "./repository/sync.ts";
import { dropRun, listRuns, otherLiveRuns, type Run, sealedInAll } from "./runs.ts";
import { runFolder } from "./state-folder.ts";

/** How long a supervisor whose program has ended may take to publish its work, and as long again to die. */
const PUBLISH_PATIENCE_MS = 2000;

/** `stop` first ends the confined programs. `problem` is why the tree may lack work that was done inside. */
export async function collectWork(tree: TreePaths, { stop = false } = {}): Promise<{ problem?: string }> {
  const { adminDir } = tree;
  try {
    if (stop) await Promise.all(otherLiveRuns(adminDir).map((run) => stopRun(adminDir, run)));
    if (listRuns(adminDir).length > 0) await withIsolationLock(adminDir, () => collectRuns(tree));
    return {};
  } catch (error) {
    return { problem: `the work done in isolation could not be collected: ${messageOf(error)}` };
  }
}

/** Publishes the work of every run, and closes all but those of other live processes. Needs the lock. */
export async function collectRuns(tree: TreePaths): Promise<string[]> {
  const { adminDir } = tree;
  const runs = listRuns(adminDir);
  if (runs.length === 0) return [];
  const live = otherLiveRuns(adminDir).map(({ id }) => id);
  if (live.length > 0) {
    await syncRepositories(tree, { running: true });
    for (const run of runs.filter(({ id }) => !live.includes(id))) {
      if (run.engine) await signalRun(run.engine, containerName(adminDir), run.id, "SIGKILL");
      closeRun(adminDir, run);
    }
    return [];
  }

  // Commits go first: they matter most, and need neither the engine nor a walk of the tree.
  await syncRepositories(tree, { running: true }).catch(() => {});
  const engine = runs.find((run) => run.engine)?.engine;
  if (engine) await stopContainer(engine, containerName(adminDir));
  const disarmed = await disarmInnerRepositories(tree, sealedInAll(runs));
  const saved = await syncRepositories(tree, { running: false });
  for (const run of runs) closeRun(adminDir, run);
  return [
    ...disarmed.map((path) => `git would have trusted ${path}, so it was renamed to end in .disarmed`),
    ...(saved ? [`commits made beside the tree's branch are kept; see \`git for-each-ref ${saved}\``] : []),
  ];
}

/** The supervisor is spared if it closes its run: that of a headless launch has a caller waiting for its answer. */
async function stopRun(adminDir: string, run: Run): Promise<void> {
  const { id, pid, engine } = run;
  // Its pid means another process here.
  if (presenceOf(run) === "unseen") return;
  // An engine's client would quit on a signal before the program had heard it from the supervisor.
  const ended = endChildren(pid, { firstSignal: engine ? "SIGCONT" : "SIGTERM" });
  for (const signal of ["SIGTERM", "SIGCONT"] as const) sendSignal(pid, signal);
  await ended;
  const isLive = () => otherLiveRuns(adminDir).some((other) => other.id === id);
  for (const killAt = Date.now() + PUBLISH_PATIENCE_MS; isLive() && Date.now() < killAt + PUBLISH_PATIENCE_MS;) {
    if (Date.now() >= killAt) sendSignal(pid, "SIGKILL");
    await delay(10);
  }
}

function closeRun(adminDir: string, run: Run): void {
  rmSync(runFolder(adminDir, run.id), { recursive: true, force: true });
  releaseTreePorts(portsFolder(adminDir), run.id);
  dropRun(adminDir, run);
}

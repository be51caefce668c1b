// Tells the worker when a check may be due: an agent has ended a turn, or a branch has moved. The worker decides.

import type { FSWatcher } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { logError } from "../log.ts";
import { Room } from "../model/room.ts";
import { watchQuietly } from "../watch.ts";
import { GitWorker } from "./git-worker.ts";

/** Lets the last commit of a turn, or all of a landing, happen first. */
const AFTER_BURST_MS = 1000;

interface Watched {
  /** That of the latest pane to end a turn, since a check needs the user's PATH. */
  env: Record<string, string>;
  watchers: (FSWatcher | undefined)[];
  isDue: boolean;
  isServed: boolean;
}

export function startAutoChecks(room: Pick<Room, "events">, worker: GitWorker): void {
  const repositories = new Map<string, Watched>();
  const stopping = new AbortController();
  room.events.on("stopping", () => stopping.abort());
  room.events.on("status", ({ tree, agent, status, spec }) => {
    if (!tree || !agent || (status !== "idle" && status !== "done")) return;
    const known = repositories.get(tree.repoRoot) ?? { env: spec.env, watchers: [], isDue: false, isServed: false };
    repositories.set(tree.repoRoot, Object.assign(known, { env: spec.env }));
    noteDue(tree.repoRoot, known);
  });

  function noteDue(root: string, repository: Watched): void {
    repository.isDue = true;
    if (repository.isServed) return;
    repository.isServed = true;
    void serve(root, repository)
      .catch((error: unknown) => stopping.signal.aborted || logError(error))
      .finally(() => (repository.isServed = false));
  }

  async function serve(root: string, repository: Watched): Promise<void> {
    while (repository.isDue) {
      await delay(AFTER_BURST_MS, undefined, { signal: stopping.signal });
      repository.isDue = false;
      for (const tried: string[] = []; ;) {
        const { checked, gitFolders } = await worker.run("check", { root, tried }, repository.env, stopping.signal);
        for (const watcher of repository.watchers) watcher?.close();
        repository.watchers = gitFolders.map((folder) => watchQuietly(folder, () => noteDue(root, repository)));
        if (checked === null) break;
        tried.push(checked);
      }
    }
  }
}

import { setTimeout as delay } from "node:timers/promises";
import { presenceOf, sendSignal } from "../base/processes.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type Candidate, isActive, labelOf, type Swarm, updateCandidate, withSwarmLock } from "./records.ts";
import { refreshSwarm, saveLeftovers } from "./refresh.ts";

/** Ends these candidates, keeps their work, and returns once they are gone. */
export async function stopCandidates(context: Context, id: string, names: string[]): Promise<Swarm> {
  for (; ; await delay(100)) {
    const swarm = await refreshSwarm(context, id);
    const running = swarm.candidates.filter((candidate) => names.includes(candidate.name) && isActive(candidate));
    if (running.length === 0) return saveLeftovers(context, id);
    if (running.some(isUnseen)) await abandonUnseen(context, id, names);
    // The owner of one that is still starting is the command that makes the trees.
    for (const { owner, state } of running)
      if (owner && state !== "starting" && presenceOf(owner) === "running") sendSignal(owner.pid, "SIGTERM");
  }
}

function isUnseen({ owner }: Candidate): boolean {
  return owner !== null && presenceOf(owner) === "unseen";
}

/** No signal reaches another PID namespace. The user's word that it should stop is the only news of such an owner. */
function abandonUnseen({ repo, reporter }: Context, id: string, names: string[]): Promise<void> {
  return withSwarmLock(repo, id, ({ race, candidates }) => {
    for (const candidate of candidates.filter((one) => names.includes(one.name) && isActive(one) && isUnseen(one))) {
      reporter.warn(
        `${labelOf(race, candidate)} was started in another container or its host; if it still runs, stop it there too`,
      );
      updateCandidate(repo, race, candidate, { state: "failed", reason: "stopped", owner: null, server: null });
    }
  });
}

import { setTimeout as delay } from "node:timers/promises";
import { isRunning, sendSignal } from "../base/processes.ts";
import type { Context } from "../worktree/context.ts";
import { isActive, type Swarm } from "./records.ts";
import { settleSwarm } from "./settle.ts";

/** Ends these candidates, keeps their work, and returns once they are gone. */
export async function stopCandidates(context: Context, id: string, names: string[]): Promise<Swarm> {
  for (; ; await delay(100)) {
    const swarm = await settleSwarm(context, id);
    const running = swarm.candidates.filter((candidate) => names.includes(candidate.name) && isActive(candidate));
    if (running.length === 0) return swarm;
    // The owner of one that is still starting is the command that makes the trees.
    for (const { owner, state } of running)
      if (owner && state !== "starting" && isRunning(owner)) sendSignal(owner.pid, "SIGTERM");
  }
}

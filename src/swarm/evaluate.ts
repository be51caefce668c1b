import { messageOf, RimzError } from "../base/errors.ts";
import { thisProcess } from "../base/processes.ts";
import type { Context } from "../worktree/tree/context.ts";
import { holdTree } from "../worktree/tree/holders.ts";
import { forgetBaseTests } from "./candidate/base-tests.ts";
import { record, treeOf, withCandidate } from "./candidate/context.ts";
import { grade } from "./candidate/grade.ts";
import { saveWork } from "./candidate/work.ts";
import {
  type Candidate,
  isActive,
  labelOf,
  type Race,
  type Swarm,
  updateCandidate,
  updateRace,
  withSwarmLock,
} from "./records.ts";
import { recordWinner, refreshSwarm, saveLeftovers } from "./refresh.ts";
import { requireTestCommand } from "./start.ts";

/** Picks the winner from the results that there are, unless candidates are still running. */
export async function evaluateSwarm(context: Context, id: string): Promise<Swarm> {
  await saveLeftovers(context, id);
  return withSwarmLock(context.repo, id, (swarm) => {
    if (!swarm.candidates.some(isActive)) recordWinner(context, swarm);
    return swarm;
  });
}

/** Tests every unmerged candidate again, as its tree stands now, by a new command if one is given. */
export async function regradeSwarm(context: Context, id: string, testCommand: string | undefined, stop: AbortSignal) {
  const { repo, reporter } = context;
  const { race, claimed } = await withSwarmLock(repo, id, ({ race, candidates }) => {
    requireEnded(race, candidates);
    requireTestCommand(testCommand ?? race.test_command);
    const claimed = candidates.filter((candidate) => candidate.state !== "merged" && treeOf(repo, race, candidate));
    const reasons = new Map(claimed.map((candidate) => [candidate, candidate.reason]));
    for (const candidate of claimed)
      updateCandidate(repo, race, candidate, { state: "testing", reason: null, owner: thisProcess(), server: null });
    forgetBaseTests(repo, race);
    updateRace(repo, race, { test_command: testCommand ?? race.test_command, state: "running" });
    return { race, claimed: reasons };
  });
  reporter.step("running the tests again");
  await Promise.all([...claimed].map(([candidate, reason]) => regrade(context, race, candidate, reason, stop)));
  return refreshSwarm(context, id);
}

export function requireEnded(race: Race, candidates: Candidate[]): void {
  const running = candidates.filter(isActive).map((candidate) => labelOf(race, candidate));
  if (running.length === 0) return;
  throw new RimzError(
    "TREE_KEPT",
    `${running.join(", ")} ${running.length === 1 ? "is" : "are"} still running`,
    `wait with \`rimz swarm watch ${race.id}\`, or end the swarm with \`rimz swarm stop ${race.id}\``,
  );
}

async function regrade(context: Context, race: Race, candidate: Candidate, earlier: string | null, stop: AbortSignal) {
  const reason = await withCandidate(context, race, candidate, { stop }, async (context) => {
    const release = holdTree(context.tree.adminDir, { pid: process.pid, label: "swarm" });
    try {
      const wasTested = candidate.tests !== null;
      record(context, { tests: null, coverage: null });
      await saveWork(context);
      // How an agent came to change nothing says more than that it did.
      return !candidate.changes?.files && !wasTested && earlier ? earlier : await grade(context);
    } finally {
      release();
    }
  }).catch((error: unknown) => (stop.aborted ? "interrupted" : messageOf(error)));
  updateCandidate(context.repo, race, candidate, { state: reason ? "failed" : "ready", reason: reason ?? null });
}

import { messageOf, RimzError } from "../base/errors.ts";
import { thisProcess } from "../base/processes.ts";
import type { Context } from "../worktree/tree/context.ts";
import { holdTree } from "../worktree/tree/holders.ts";
import { record, treeOf, withSite } from "./candidate/site.ts";
import { saveWork } from "./candidate/work.ts";
import { forgetBaseTests } from "./grading/base-tests.ts";
import { grade } from "./grading/grade.ts";
import {
  type Candidate,
  isActive,
  labelOf,
  type Swarm,
  type Task,
  updateCandidate,
  updateTask,
  withSwarmLock,
} from "./records.ts";
import { arbitrate, saveLeftovers, settleSwarm } from "./settle.ts";
import { requireTestCommand } from "./start.ts";

/** Picks the winner from the results that there are, unless candidates are still running. */
export async function evaluateSwarm(context: Context, id: string): Promise<Swarm> {
  await saveLeftovers(context, id);
  return withSwarmLock(context.repo, id, (swarm) => {
    if (!swarm.candidates.some(isActive)) arbitrate(context, swarm);
    return swarm;
  });
}

/** Tests every unmerged candidate again, as its tree stands now, by a new command if one is given. */
export async function regradeSwarm(context: Context, id: string, testCommand: string | undefined, stop: AbortSignal) {
  const { repo, reporter } = context;
  const { task, claimed } = await withSwarmLock(repo, id, ({ task, candidates }) => {
    requireEnded(task, candidates);
    requireTestCommand(testCommand ?? task.test_command);
    const claimed = candidates.filter((candidate) => candidate.state !== "merged" && treeOf(repo, task, candidate));
    const reasons = new Map(claimed.map((candidate) => [candidate, candidate.reason]));
    for (const candidate of claimed)
      updateCandidate(repo, task, candidate, { state: "testing", reason: null, owner: thisProcess(), server: null });
    forgetBaseTests(repo, task);
    updateTask(repo, task, { test_command: testCommand ?? task.test_command, state: "running" });
    return { task, claimed: reasons };
  });
  reporter.step("running the tests again");
  await Promise.all([...claimed].map(([candidate, reason]) => regrade(context, task, candidate, reason, stop)));
  return settleSwarm(context, id);
}

export function requireEnded(task: Task, candidates: Candidate[]): void {
  const running = candidates.filter(isActive).map((candidate) => labelOf(task, candidate));
  if (running.length === 0) return;
  throw new RimzError(
    "TREE_KEPT",
    `${running.join(", ")} ${running.length === 1 ? "is" : "are"} still running`,
    `wait with \`rimz swarm watch ${task.id}\`, or end the swarm with \`rimz swarm stop ${task.id}\``,
  );
}

async function regrade(context: Context, task: Task, candidate: Candidate, earlier: string | null, stop: AbortSignal) {
  const reason = await withSite(context, task, candidate, { stop }, async (site) => {
    const release = holdTree(site.tree.adminDir, { pid: process.pid, label: "swarm" });
    try {
      const wasTested = candidate.tests !== null;
      record(site, { tests: null, coverage: null });
      await saveWork(site);
      // How an agent came to change nothing says more than that it did.
      return !candidate.changes?.files && !wasTested && earlier ? earlier : await grade(site);
    } finally {
      release();
    }
  }).catch((error: unknown) => (stop.aborted ? "interrupted" : messageOf(error)));
  updateCandidate(context.repo, task, candidate, { state: reason ? "failed" : "ready", reason: reason ?? null });
}

// A swarm as `--json` and the dashboard show it.
import type { Repository } from "../git/repository.ts";
import { elapsedOf, scoreOf } from "./grading/score.ts";
import { type Candidate, labelOf, logPathOf, type Swarm, type Task, treeNameOf } from "./records.ts";

export type SwarmView = ReturnType<typeof viewOf>;
export type CandidateView = ReturnType<typeof candidateView>;

export function viewOf(repo: Repository, { task, candidates }: Swarm) {
  return {
    task: task.id,
    state: task.state,
    winner: task.winner,
    candidates: candidates.map((candidate) => candidateView(repo, task, candidate)),
    prompt: task.prompt,
    base: { ref: task.base.label, commit: task.base.commit },
    createdAt: task.created_at,
  };
}

function candidateView(repo: Repository, task: Task, candidate: Candidate) {
  const { name, agent, state, tests, reason, flags, commits, changes, head } = candidate;
  const scored = scoreOf(task, candidate);
  return {
    name,
    agent,
    state,
    score: scored && Math.round(scored.score * 10) / 10,
    tests: tests && { ...tests, total: tests.passed + tests.failed },
    terms: scored?.terms ?? null,
    flags,
    reason,
    elapsedMs: elapsedOf(candidate),
    commits,
    changes,
    head,
    id: labelOf(task, candidate),
    branch: treeNameOf(task, candidate),
    log: logPathOf(repo, task, candidate),
  };
}

// A swarm as `--json` and the dashboard show it.
import type { Repository } from "../git/repository.ts";
import { elapsedOf, scoreOf } from "./grading/score.ts";
import { type Candidate, labelOf, logPathOf, type Race, type Swarm, treeNameOf } from "./records.ts";

export type SwarmView = ReturnType<typeof viewOf>;
export type CandidateView = ReturnType<typeof candidateView>;

export function viewOf(repo: Repository, { race, candidates }: Swarm) {
  return {
    task: race.id,
    state: race.state,
    winner: race.winner,
    candidates: candidates.map((candidate) => candidateView(repo, race, candidate)),
    prompt: race.prompt,
    base: { ref: race.base.label, commit: race.base.commit },
    createdAt: race.created_at,
  };
}

function candidateView(repo: Repository, race: Race, candidate: Candidate) {
  const { name, agent, state, tests, reason, flags, commits, changes, head } = candidate;
  const scored = scoreOf(race, candidate);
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
    id: labelOf(race, candidate),
    branch: treeNameOf(race, candidate),
    log: logPathOf(repo, race, candidate),
  };
}

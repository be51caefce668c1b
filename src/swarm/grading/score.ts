import type { Candidate, Race, Swarm } from "../records.ts";

/** Each term runs from 0 to 1. */
export interface Terms {
  tests: number;
  /** Null without a coverage command. */
  coverage: number | null;
  churn: number;
  time: number;
}

export const WEIGHTS = { tests: 0.5, coverage: 0.2, churn: -0.15, time: -0.15 };
export const FAILING_CAP = 40;
/** Where the two penalties are at their fullest. */
const FULL_CHURN_LINES_PER_FILE = 200;
const FULL_TIME_MS = 600_000;

/** Null for a candidate that was not tested. */
export function scoreOf(race: Race, candidate: Candidate): { score: number; terms: Terms } | null {
  const { tests, changes, coverage } = candidate;
  if (!tests || !changes) return null;
  const terms = {
    tests: tests.passed / Math.max(1, tests.passed + tests.failed),
    // Candidates share a base, so their coverage ranks them just as its change would.
    coverage: race.coverage_command === null ? null : (coverage ?? 0) / 100,
    churn: Math.min(1, (changes.insertions + changes.deletions) / changes.files / FULL_CHURN_LINES_PER_FILE),
    time: Math.min(1, elapsedOf(candidate) / FULL_TIME_MS),
  };
  const sum =
    WEIGHTS.tests * terms.tests +
    WEIGHTS.coverage * (terms.coverage ?? 0) +
    WEIGHTS.churn * terms.churn +
    WEIGHTS.time * terms.time;
  const worst = WEIGHTS.churn + WEIGHTS.time;
  const best = WEIGHTS.tests + (terms.coverage === null ? 0 : WEIGHTS.coverage);
  const score = (100 * (sum - worst)) / (best - worst);
  return { score: Math.max(0, Math.min(score, tests.failed > 0 ? FAILING_CAP : 100)), terms };
}

/** The agent's time, without the tests'. */
export function elapsedOf({ started_at: started, ended_at: ended }: Candidate): number {
  return started ? Math.max(0, (ended ? Date.parse(ended) : Date.now()) - Date.parse(started)) : 0;
}

/** The best green candidate that has no flag. A tie keeps the winner. */
export function pickWinner({ race, candidates }: Swarm): string | null {
  const rank = (candidate: Candidate) => scoreOf(race, candidate)?.score ?? 0;
  const isWinner = ({ name }: Candidate) => Number(name === race.winner);
  const green = candidates.filter(({ state, tests }) => ["ready", "merged"].includes(state) && tests?.failed === 0);
  const unflagged = green.filter(({ flags }) => flags.length === 0);
  return unflagged.sort((a, b) => rank(b) - rank(a) || isWinner(b) - isWinner(a))[0]?.name ?? null;
}

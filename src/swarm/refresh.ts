// No daemon watches a swarm. Whoever looks at one next recovers its orphans and, once all have ended, picks the winner.
// Looking moves no branch: what an orphan left is committed by a command that changes the swarm.
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { endProcessTree, isThisProcess, mayBeAlive, NO_LEADER, presenceOf } from "../base/processes.ts";
import type { Context } from "../worktree/tree/context.ts";
import { tagOf, withCandidate } from "./candidate/context.ts";
import { saveWork } from "./candidate/work.ts";
import { pickWinner } from "./grading/score.ts";
import {
  type Candidate,
  isActive,
  type Race,
  readSwarm,
  type Swarm,
  updateCandidate,
  updateRace,
  withSwarmLock,
} from "./records.ts";

export const SERVER_GONE = "the room's server went away";

const FOLLOW_MS = 100;
/** A candidate's pane outlasts its verdict by a moment. */
const PANE_EXIT_MS = 10_000;

/** The swarm as it truly stands. */
export async function refreshSwarm(context: Context, id: string): Promise<Swarm> {
  const { repo } = context;
  const seen = readSwarm(repo, id);
  if (!seen.candidates.some(isOrphan) && !awaitsVerdict(seen)) return seen;

  return withSwarmLock(repo, id, async ({ candidates }) => {
    const orphans = candidates.filter(isOrphan);
    // An owner may write its last words as it goes, so the records are read again once it has.
    await Promise.all(orphans.map((orphan) => endLeftovers(seen.race, orphan)));
    const swarm = readSwarm(repo, id);
    const unfinished = swarm.candidates.filter((one) => isActive(one) && orphans.some(({ name }) => name === one.name));
    if (unfinished.some((orphan) => causeOf(orphan) === SERVER_GONE))
      updateRace(repo, swarm.race, { state: "aborted" });
    for (const orphan of unfinished) markFailed(context, swarm.race, orphan);
    if (awaitsVerdict(swarm)) recordWinner(context, swarm);
    return swarm;
  });
}

/** Refreshes the swarm, and commits what its dead candidates left. */
export async function saveLeftovers(context: Context, id: string): Promise<Swarm> {
  const isDue = (candidate: Candidate) => candidate.unsaved && !isActive(candidate);
  const refreshed = await refreshSwarm(context, id);
  if (!refreshed.candidates.some(isDue)) return refreshed;
  return withSwarmLock(context.repo, id, async (swarm) => {
    const save = (candidate: Candidate) =>
      withCandidate(context, swarm.race, candidate, {}, saveWork).catch((error: unknown) => {
        const reason = `${candidate.reason}; ${messageOf(error)}`;
        updateCandidate(context.repo, swarm.race, candidate, { reason, unsaved: false });
      });
    await Promise.all(swarm.candidates.filter(isDue).map(save));
    return swarm;
  });
}

/** Picks the winner of a swarm that has ended. The caller holds its lock. */
export function recordWinner({ repo }: Context, swarm: Swarm): void {
  const winner = pickWinner(swarm);
  const undecided = swarm.race.state === "aborted" ? "aborted" : "evaluating";
  updateRace(repo, swarm.race, { winner, state: winner ? "completed" : undecided });
}

/** Yields the swarm several times a second, the last time when it has ended and its panes have closed. */
export async function* followSwarm(context: Context, id: string): AsyncGenerator<Swarm> {
  for (; ; await delay(FOLLOW_MS)) {
    const swarm = await refreshSwarm(context, id);
    const hasEnded = !swarm.candidates.some(isActive);
    if (hasEnded) await panesClosed(swarm);
    yield swarm;
    if (hasEnded) return;
  }
}

/** For a swarm that has ended. */
export async function panesClosed({ candidates }: Swarm): Promise<void> {
  const isOpen = ({ owner, server }: Candidate) =>
    owner && server && !isThisProcess(owner) && presenceOf(owner) === "running";
  for (const deadline = Date.now() + PANE_EXIT_MS; candidates.some(isOpen) && Date.now() < deadline;) await delay(10);
}

function awaitsVerdict({ race, candidates }: Swarm): boolean {
  // A stored swarm may name a flagged winner.
  const hasFlaggedWinner = candidates.some(({ name, flags }) => name === race.winner && flags.length > 0);
  return (race.state === "running" || hasFlaggedWinner) && !candidates.some(isActive);
}

function lostServer({ server }: Candidate): boolean {
  return server !== null && !mayBeAlive(server);
}

function causeOf(orphan: Candidate): string {
  return orphan.reason ?? (lostServer(orphan) ? SERVER_GONE : "interrupted");
}

function isOrphan(candidate: Candidate): boolean {
  const { owner, state } = candidate;
  if (!isActive(candidate)) return false;
  // One that is starting may still belong to the command that makes its tree, which is not ours to end.
  return !owner || !mayBeAlive(owner) || (state !== "starting" && lostServer(candidate));
}

function endLeftovers(race: Race, candidate: Candidate): Promise<void> {
  const { owner } = candidate;
  return endProcessTree(owner && presenceOf(owner) === "running" ? owner.pid : NO_LEADER, {
    tag: tagOf(race, candidate),
  });
}

function markFailed({ repo }: Context, race: Race, orphan: Candidate): void {
  updateCandidate(repo, race, orphan, {
    state: "failed",
    reason: causeOf(orphan),
    unsaved: orphan.state === "working",
    owner: null,
    ended_at: orphan.ended_at ?? new Date().toISOString(),
  });
}

// A swarm is a folder: task.json for the race as a whole, and a record and logs for each candidate.
// Only a candidate's owner writes its record.
import * as v from "valibot";
import { RimzError } from "../base/errors.ts";
import { withLock } from "../base/lock.ts";
import { recordFormat } from "../base/records.ts";
import { ENGINES, ISOLATION_MODES } from "../config/tables/isolation.ts";
import type { Repository } from "../git/repository.ts";
import { statePath } from "../worktree/tree/context.ts";
import { CommitId } from "../worktree/tree/marker.ts";

const Count = v.pipe(v.number(), v.minValue(0));
const Process = v.nullable(v.object({ pid: v.number(), started: v.string() }));
const CandidateName = v.pipe(v.string(), v.regex(/^c\d+$/));

const Flag = v.picklist(["deleted-tests", "skipped-tests", "fewer-tests", "committed-seeds"]);

export const SWARM_ID = /^[0-9a-f]{7}$/;

const RaceSchema = v.object({
  id: v.pipe(v.string(), v.regex(SWARM_ID)),
  prompt: v.string(),
  /** `evaluating`: every candidate has ended, and none can win. */
  state: v.picklist(["running", "evaluating", "completed", "aborted"]),
  winner: v.nullable(CandidateName),
  candidates: v.array(CandidateName),
  created_at: v.string(),
  base: v.object({ label: v.string(), ref: v.nullable(v.string()), commit: CommitId }),
  /** The root of the room that has its panes. */
  room: v.string(),
  test_command: v.string(),
  coverage_command: v.nullable(v.string()),
  idle_timeout_ms: Count,
  test_timeout_ms: Count,
  isolation: v.object({
    mode: v.picklist(ISOLATION_MODES),
    template: v.nullable(v.string()),
    firewall: v.boolean(),
    engine: v.optional(v.picklist(ENGINES)),
  }),
});

const CandidateSchema = v.object({
  name: CandidateName,
  agent: v.string(),
  /** `ready` is green. */
  state: v.picklist(["starting", "working", "testing", "ready", "failed", "merged"]),
  /** Why it failed. On one that is still active: why it is about to. */
  reason: v.nullable(v.string()),
  /** The process that moves it on, and the server whose pane that is. */
  owner: Process,
  server: Process,
  /** When the agent started and ended. */
  started_at: v.nullable(v.string()),
  ended_at: v.nullable(v.string()),
  /** Paths that the seeds, the hook or the tests wrote, which are not the agent's work. */
  scaffolding: v.array(v.string()),
  /** It died at work, and what it left has not been committed. */
  unsaved: v.optional(v.boolean(), false),
  head: v.nullable(CommitId),
  commits: Count,
  changes: v.nullable(v.object({ files: Count, insertions: Count, deletions: Count })),
  /** A candidate with any of these never wins. */
  flags: v.array(v.object({ flag: Flag, paths: v.array(v.string()) })),
  /** `source` names the runners whose output was understood, or is `exit code`. */
  tests: v.nullable(v.object({ passed: Count, failed: Count, skipped: Count, source: v.string() })),
  /** A percentage. */
  coverage: v.nullable(v.number()),
});

/** The prompt, base, rules and result that the candidates share. Output and stored files call it a task. */
export type Race = v.InferOutput<typeof RaceSchema>;
export type Candidate = v.InferOutput<typeof CandidateSchema>;

export interface Swarm {
  race: Race;
  candidates: Candidate[];
}

export const raceFormat = recordFormat("swarm record", 1, RaceSchema);
export const candidateFormat = recordFormat("candidate record", 1, CandidateSchema);

export const swarmPath = (repo: Repository, ...parts: string[]) => statePath(repo, "swarms", ...parts);

/** Also the name of its branch and its channel. */
export const treeNameOf = (race: Race, { name }: Candidate) => `swarm-${race.id}-${name}`;

/** The scratch checkout in which the base's tests are counted. */
export const baseTreeNameOf = (race: Race) => `swarm-${race.id}-base`;

export const labelOf = (race: Race, { name }: Candidate) => `${race.id}/${name}`;

export const logPathOf = (repo: Repository, race: Race, { name }: Candidate) => swarmPath(repo, race.id, `${name}.log`);

export function isActive({ state }: Candidate): boolean {
  return state === "starting" || state === "working" || state === "testing";
}

export function readSwarm(repo: Repository, id: string): Swarm {
  const gone = () => new RimzError("NOT_FOUND", `no swarm \`${id}\``, "`rimz swarm list` shows the swarms");
  const race = raceFormat.read(swarmPath(repo, id, "task.json"));
  if (!race) throw gone();
  const candidates = race.candidates.map((name) => {
    const candidate = candidateFormat.read(swarmPath(repo, id, `${name}.json`));
    if (!candidate) throw gone();
    return candidate;
  });
  return { race, candidates };
}

export function updateRace(repo: Repository, race: Race, change: Partial<Race> = {}): void {
  raceFormat.write(swarmPath(repo, race.id, "task.json"), Object.assign(race, change));
}

export function updateCandidate(repo: Repository, race: Race, candidate: Candidate, change: Partial<Candidate> = {}) {
  candidateFormat.write(swarmPath(repo, race.id, `${candidate.name}.json`), Object.assign(candidate, change));
}

/** Held to change the race, or a candidate that has no owner. */
export function withSwarmLock<T>(repo: Repository, id: string, work: (swarm: Swarm) => T | Promise<T>): Promise<T> {
  return withLock(statePath(repo, "locks/swarms", id), { what: `swarm ${id}` }, () => work(readSwarm(repo, id)));
}

// What an id on the command line refers to.
import { hasCode, messageOf, RimzError } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type Candidate, labelOf, type Swarm, SWARM_ID, swarmPath } from "./records.ts";
import { refreshSwarm } from "./refresh.ts";

const LIST_THEM = "`rimz swarm list` shows the swarms";

/** Every swarm, refreshed, the latest first. One that cannot be read is an error, unless `onUnreadable` takes it. */
export async function listSwarms(context: Context, onUnreadable?: (problem: string) => void): Promise<Swarm[]> {
  const swarms: Swarm[] = [];
  for (const id of swarmIds(context)) {
    try {
      swarms.push(await refreshSwarm(context, id));
    } catch (error) {
      // A swarm that is being started or purged has only some of its files.
      if (hasCode(error, "NOT_FOUND")) continue;
      if (!onUnreadable) throw error;
      onUnreadable(messageOf(error));
    }
  }
  return swarms.sort((a, b) => b.race.created_at.localeCompare(a.race.created_at));
}

function swarmIds({ repo }: Context): string[] {
  return namesIn(swarmPath(repo)).filter((name) => SWARM_ID.test(name));
}

/** The swarm whose id starts with `prefix`, or without one the latest. */
export async function findSwarm(context: Context, prefix?: string): Promise<Swarm> {
  if (prefix === undefined) {
    const [latest] = await listSwarms(context);
    if (latest) return latest;
    throw new RimzError("NOT_FOUND", "this repository has no swarm", "`rimz swarm --help` shows how to start one");
  }
  const [id, ...others] = prefix ? swarmIds(context).filter((id) => id.startsWith(prefix)) : [];
  if (!id) throw new RimzError("NOT_FOUND", `no swarm \`${prefix}\``, LIST_THEM);
  if (others.length > 0) throw ambiguous(prefix, [id, ...others]);
  return refreshSwarm(context, id);
}

/** Reads `c2`, `SWARM/c2` or a tree's name as a candidate, and anything else as a swarm's id. */
export function splitReference(reference: string): { id: string | undefined; name: string | undefined } {
  const [, id, name] = /^(?:(?:swarm-)?(\w+)[/:-])?(c\d*)$/.exec(reference) ?? [];
  return name ? { id, name } : { id: reference, name };
}

/** A swarm's id alone stands for its winner. */
export async function findCandidate(context: Context, reference: string): Promise<Swarm & { candidate: Candidate }> {
  const wanted = splitReference(reference);
  const swarm = await findSwarm(context, wanted.id);
  const { race, candidates } = swarm;
  const name = wanted.name ?? race.winner ?? "c";
  const [candidate, ...others] = candidates.filter((candidate) => name === "c" || candidate.name === name);
  if (!candidate)
    throw new RimzError("NOT_FOUND", `swarm ${race.id} has no \`${name}\``, `it has ${race.candidates.join(", ")}`);
  if (others.length === 0) return { ...swarm, candidate };
  throw ambiguous(
    reference,
    candidates.map((candidate) => labelOf(race, candidate)),
  );
}

/** The same for a merge, where a swarm's only candidate does not stand in for a winner. */
export async function findChosenCandidate(context: Context, reference: string) {
  const found = await findCandidate(context, reference);
  const { race, candidate } = found;
  if (splitReference(reference).name || race.winner) return found;
  throw new RimzError(
    "AMBIGUOUS_REF",
    `swarm ${race.id} has no winner`,
    `\`rimz swarm eval ${race.id}\` says why; to merge its candidate all the same, name it: ${labelOf(race, candidate)}`,
  );
}

function ambiguous(reference: string, matches: string[]): RimzError {
  return new RimzError("AMBIGUOUS_REF", `\`${reference}\` could be ${matches.join(" or ")}`, "give the whole id");
}

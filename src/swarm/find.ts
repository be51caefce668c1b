// What an id on the command line refers to.
import { hasCode, messageOf, RimzError } from "../base/errors.ts";
import { namesIn } from "../base/files.ts";
import type { Context } from "../worktree/tree/context.ts";
import { type Candidate, labelOf, type Swarm, swarmPath, TASK_ID } from "./records.ts";
import { settleSwarm } from "./settle.ts";

const LIST_THEM = "`rimz swarm list` shows the swarms";

/** Every swarm, settled, the latest first. One that cannot be read is an error, unless `onUnreadable` takes it. */
export async function listSwarms(context: Context, onUnreadable?: (problem: string) => void): Promise<Swarm[]> {
  const swarms: Swarm[] = [];
  for (const id of taskIds(context)) {
    try {
      swarms.push(await settleSwarm(context, id));
    } catch (error) {
      // A swarm that is being started or purged has only some of its files.
      if (hasCode(error, "NOT_FOUND")) continue;
      if (!onUnreadable) throw error;
      onUnreadable(messageOf(error));
    }
  }
  return swarms.sort((a, b) => b.task.created_at.localeCompare(a.task.created_at));
}

function taskIds({ repo }: Context): string[] {
  return namesIn(swarmPath(repo)).filter((name) => TASK_ID.test(name));
}

/** The swarm whose id starts with `prefix`, or without one the latest. */
export async function findSwarm(context: Context, prefix?: string): Promise<Swarm> {
  if (prefix === undefined) {
    const [latest] = await listSwarms(context);
    if (latest) return latest;
    throw new RimzError("NOT_FOUND", "this repository has no swarm", "`rimz swarm --help` shows how to start one");
  }
  const [id, ...others] = prefix ? taskIds(context).filter((id) => id.startsWith(prefix)) : [];
  if (!id) throw new RimzError("NOT_FOUND", `no swarm \`${prefix}\``, LIST_THEM);
  if (others.length > 0) throw ambiguous(prefix, [id, ...others]);
  return settleSwarm(context, id);
}

/** Reads `c2`, `TASK/c2` or a tree's name as a candidate, and anything else as a task. */
export function splitReference(reference: string): { task: string | undefined; name: string | undefined } {
  const [, task, name] = /^(?:(?:swarm-)?(\w+)[/:-])?(c\d*)$/.exec(reference) ?? [];
  return name ? { task, name } : { task: reference, name };
}

/** A task alone stands for its winner. */
export async function findCandidate(context: Context, reference: string): Promise<Swarm & { candidate: Candidate }> {
  const wanted = splitReference(reference);
  const swarm = await findSwarm(context, wanted.task);
  const { task, candidates } = swarm;
  const name = wanted.name ?? task.winner ?? "c";
  const [candidate, ...others] = candidates.filter((candidate) => name === "c" || candidate.name === name);
  if (!candidate)
    throw new RimzError("NOT_FOUND", `swarm ${task.id} has no \`${name}\``, `it has ${task.candidates.join(", ")}`);
  if (others.length === 0) return { ...swarm, candidate };
  throw ambiguous(
    reference,
    candidates.map((candidate) => labelOf(task, candidate)),
  );
}

/** The same for a merge, where a task's only candidate does not stand in for a winner. */
export async function findChosenCandidate(context: Context, reference: string) {
  const found = await findCandidate(context, reference);
  const { task, candidate } = found;
  if (splitReference(reference).name || task.winner) return found;
  throw new RimzError(
    "AMBIGUOUS_REF",
    `swarm ${task.id} has no winner`,
    `\`rimz swarm eval ${task.id}\` says why; to merge its candidate all the same, name it: ${labelOf(task, candidate)}`,
  );
}

function ambiguous(reference: string, matches: string[]): RimzError {
  return new RimzError("AMBIGUOUS_REF", `\`${reference}\` could be ${matches.join(" or ")}`, "give the whole id");
}

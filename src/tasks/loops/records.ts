// A loop on disk. Whoever changes one holds the queue's lock.
import { join } from "node:path";
import * as v from "valibot";
import { RimzError, suggest } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { announce } from "../../room/client.ts";
import { Signal } from "../../worktree/signals.ts";
import { type Reading, statePath } from "../../worktree/tree/context.ts";
import { Assignment } from "../queue/records.ts";
import { Trigger } from "./schedule.ts";

export const LOOP_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,49}$/u;

const Loop = v.object({
  name: v.pipe(v.string(), v.regex(LOOP_NAME)),
  assignment: Assignment,
  trigger: Trigger,
  guard: v.optional(v.string()),
  /** Why it is paused, if it is. */
  paused: v.optional(v.string()),
  /** When it was added or resumed. It is deaf to earlier signals. */
  since: v.string(),
  next: v.optional(v.string()),
  /** The signals that have yet to fire it. */
  heard: v.optional(v.array(Signal)),
  /** Its last task, and whether `failures`, the count of those in a row, has taken that in. */
  last: v.optional(v.object({ id: v.string(), counted: v.boolean() })),
  failures: v.number(),
  /** Why its last firing added no task. */
  skipped: v.optional(v.string()),
});
export type Loop = v.InferOutput<typeof Loop>;

export const loopFormat = recordFormat("loop", 1, Loop);

export const loopPath = (repo: Repository, name: string) => join(statePath(repo, "loops"), `${name}.json`);

export function listLoops({ repo, reporter }: Reading): Loop[] {
  const files = namesIn(statePath(repo, "loops")).filter((file) => file.endsWith(".json"));
  return files.sort().flatMap((file) => loopFormat.tryRead(statePath(repo, "loops", file), reporter) ?? []);
}

export function findLoop(context: Reading, name: string): Loop {
  const loops = listLoops(context);
  const loop = loops.find((one) => one.name === name);
  if (loop) return loop;
  throw new RimzError("NOT_FOUND", `there is no loop \`${name}\``, suggest(name, loops, "`rimz loop list` shows them"));
}

export function saveLoop(repo: Repository, loop: Loop, change: Partial<Loop> = {}): Loop {
  loopFormat.write(loopPath(repo, loop.name), Object.assign(loop, change));
  return loop;
}

/** What the room keeps a loop's environment under. */
export const keyOf = ({ name }: Pick<Loop, "name">) => `loop ${name}`;

export function announceLoop(repo: Repository, what: string, name: string, details: object = {}): Promise<void> {
  return announce(repo.root, { type: `loop.${what}`, name, ...details });
}

export function viewOfLoop({ name, assignment, trigger, guard, paused, next, last, failures, skipped }: Loop) {
  return {
    name,
    prompt: assignment.prompt,
    agent: assignment.agent,
    every: trigger.every ?? null,
    cron: trigger.cron ?? null,
    signal: trigger.signal ?? null,
    if: guard ?? null,
    paused: paused !== undefined,
    next: next ?? null,
    lastTask: last?.id ?? null,
    failures,
    reason: paused ?? skipped ?? null,
  };
}

export type LoopView = ReturnType<typeof viewOfLoop>;

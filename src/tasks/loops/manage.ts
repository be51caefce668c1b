// Adding, pausing, resuming and removing loops.
import { RimzError } from "../../base/errors.ts";
import { deleteFile, entryAt } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import { connect, ensure } from "../../room/client.ts";
import { rememberRepository } from "../../worktree/register/known-repositories.ts";
import { listenForSignals } from "../../worktree/signals.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { ownEnvironment } from "../queue/add.ts";
import { planTask } from "../queue/plan.ts";
import { type Assignment, withQueueLock } from "../queue/records.ts";
import { announceLoop, findLoop, keyOf, type Loop, LOOP_NAME, loopPath, saveLoop } from "./records.ts";
import { checkTrigger, nextTime, type Trigger } from "./schedule.ts";

export interface LoopRequest {
  name: string;
  assignment: Assignment;
  trigger: Trigger;
  guard: string | undefined;
}

export async function planLoop(context: Context, { name, guard, ...asked }: LoopRequest) {
  if (!LOOP_NAME.test(name))
    throw new RimzError("INVALID_NAME", `\`${name}\` cannot name a loop`, "use up to 50 letters, digits and ._-");
  if (guard?.trim() === "") throw new RimzError("USAGE", "--if is empty", "give it a shell command, or leave it out");
  requireFreeName(context.repo, name);
  const trigger = checkTrigger(asked.trigger);
  const { assignment, preview } = await planTask(context, asked.assignment);
  return { name, trigger, guard, assignment, preview };
}

export function addLoop(context: Context, { name, trigger, guard, assignment }: LoopRequest): Promise<Loop> {
  return activate(context, "added", () => {
    requireFreeName(context.repo, name);
    return { name, trigger, guard, assignment, since: "", failures: 0 };
  });
}

export function resumeLoop(context: Context, name: string): Promise<Loop> {
  findLoop(context, name);
  return activate(context, "resumed", () => findLoop(context, name));
}

/** The loop's tasks get this command's environment from now on. */
async function activate({ repo }: Context, event: string, read: () => Loop): Promise<Loop> {
  using room = await ensure(repo.root);
  return await withQueueLock(repo, async () => {
    const loop = read();
    rememberRepository(repo);
    if (loop.trigger.signal) listenForSignals(repo, true);
    await room.request("tasks.wake", { environments: { [keyOf(loop)]: ownEnvironment(repo) } });
    const next = loop.next ?? nextTime(loop.trigger)?.toISOString();
    saveLoop(repo, loop, { paused: undefined, failures: 0, since: new Date().toISOString(), next });
    await announceLoop(repo, event, loop.name);
    return loop;
  });
}

export function pauseLoop(context: Context, name: string): Promise<Loop> {
  return changeLoop(context, name, (loop) => pause(context.repo, loop, "you paused it"));
}

/** The caller holds the queue's lock. */
export function pause(repo: Repository, loop: Loop, reason: string): Promise<void> {
  saveLoop(repo, loop, { paused: reason, next: undefined, heard: undefined });
  return announceLoop(repo, "paused", loop.name, { reason });
}

/** The tasks that it has added go on. */
export function removeLoop(context: Context, name: string): Promise<Loop> {
  return changeLoop(context, name, () => {
    deleteFile(loopPath(context.repo, name));
    return announceLoop(context.repo, "removed", name);
  });
}

function changeLoop(context: Context, name: string, change: (loop: Loop) => Promise<void>): Promise<Loop> {
  return withQueueLock(context.repo, async () => {
    const loop = findLoop(context, name);
    await change(loop);
    using room = await connect(context.repo.root);
    await room?.request("tasks.wake", {});
    return loop;
  });
}

function requireFreeName(repo: Repository, name: string): void {
  if (!entryAt(loopPath(repo, name))) return;
  throw new RimzError(
    "NAME_TAKEN",
    `there is a loop \`${name}\` already`,
    `\`rimz loop remove ${name}\` frees the name`,
  );
}

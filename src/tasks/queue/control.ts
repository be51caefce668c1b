// Cancelling a task, and running it again.
import { setTimeout as delay } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { endProcessTree, INTERRUPT_GRACE_MS, presenceOf, sendSignal } from "../../base/processes.ts";
import { ensure } from "../../room/client.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { ownEnvironment } from "./add.ts";
import { findTask, isOpen, isUnfinished, listTasks, readTask, saveTask, type Task, withQueueLock } from "./records.ts";
import { endTask, settleTasks, unmetReason } from "./settle.ts";
import { announceTask } from "./view.ts";

export const CANCELLED = { state: "cancelled", reason: "it was cancelled" } as const;

/** Returns once its agent has gone. What that has written stays in the tree. */
export async function cancelTask(context: Context, written: string): Promise<Task> {
  const { repo, reporter } = context;
  const { id, owner } = await withQueueLock(repo, async () => {
    const task = findTask(context, written);
    const isUnseen = task.owner && presenceOf(task.owner) === "unseen";
    if (isUnseen) reporter.warn(`${task.id} was started in another container or its host; if it runs, stop it there`);
    if (task.state === "queued" || isUnseen) await endTask(repo, task, CANCELLED);
    return task;
  });
  const isRunning = () => owner !== undefined && presenceOf(owner) === "running";
  if (owner && isRunning()) {
    sendSignal(owner.pid, "SIGTERM");
    for (const deadline = Date.now() + 2 * INTERRUPT_GRACE_MS; isRunning() && Date.now() < deadline;) await delay(20);
    if (isRunning()) await endProcessTree(owner.pid, { graceMs: 0 });
  }
  await settleTasks(context);
  return findTask(context, id);
}

/** Queues it again, with the tasks that were cancelled for want of it. Returns them all. */
export async function retryTask(context: Context, written: string): Promise<Task[]> {
  const { repo } = context;
  requireRetriable(context, findTask(context, written));
  await settleTasks(context);
  using room = await ensure(repo.root);
  return await withQueueLock(repo, async () => {
    const again = [requireRetriable(context, findTask(context, written))];
    for (const task of listTasks(context))
      if (task.reason === unmetReason(task) && again.some(({ id }) => id === task.after)) again.push(task);
    const env = ownEnvironment(repo);
    for (const task of again) {
      await room.request("tasks.wake", { environments: { [task.id]: env } });
      const blank = { reason: undefined, next: undefined, exitCode: undefined, endedAt: undefined, work: undefined };
      await announceTask(repo, saveTask(repo, task, { ...blank, state: "queued", owner: undefined }));
    }
    return again;
  });
}

function requireRetriable(context: Context, task: Task): Task {
  const { id, state, after } = task;
  if (state === "done") throw new RimzError("USAGE", `${id} is done`, `add another task, with --after ${id}`);
  if (isOpen(task)) throw new RimzError("USAGE", `${id} has not ended`, `\`rimz task cancel ${id}\` ends it`);
  const parent = after === undefined ? undefined : readTask(context, after);
  if (after === undefined || (parent && (isUnfinished(parent) || parent.state === "done"))) return task;
  throw new RimzError("USAGE", `${id} follows ${after}, which is not done`, `rimz task retry ${after}`);
}

import * as queue from "../tasks/queue/add.ts";
import * as control from "../tasks/queue/control.ts";
import { planTask } from "../tasks/queue/plan.ts";
import * as records from "../tasks/queue/records.ts";
import { viewOf, viewsOf } from "../tasks/queue/view.ts";
import * as waiting from "../tasks/queue/wait.ts";
import { openQuietly } from "./open.ts";
import type { CallOptions, Task, TaskRequest } from "./types.ts";

/** Queues a task, which runs in this process's environment. It starts the repository's room if need be. */
export async function addTask(gitRoot: string, request: TaskRequest): Promise<Task> {
  const {
    prompt,
    agent,
    model,
    args = [],
    worktree,
    base,
    pool,
    isolation,
    tries = 1,
    timeoutMs,
    land,
    noCheck,
  } = request;
  const context = await openQuietly(gitRoot, request, "read");
  const tree = { name: worktree, base, pool };
  const assignment = {
    prompt,
    agent,
    model,
    args,
    tree,
    isolation: { mode: isolation },
    maxTries: tries,
    timeoutMs,
    land,
    noCheck,
  };
  return viewOf(context.repo, await queue.addTask(context, await planTask(context, assignment, request.after)));
}

/** Oldest first. */
export async function listTasks(gitRoot: string, options: CallOptions = {}): Promise<Task[]> {
  const context = await openQuietly(gitRoot, options, "read");
  return viewsOf(context.repo, records.listTasks(context));
}

/** Returns the tasks, by default all, once they have ended. One that failed is in the result, and no error. */
export async function waitForTasks(
  gitRoot: string,
  ids: string[] = [],
  options: CallOptions & { timeoutMs?: number } = {},
): Promise<Task[]> {
  const context = await openQuietly(gitRoot, options, "read");
  return viewsOf(context.repo, await waiting.waitForTasks(context, ids, options.timeoutMs));
}

export async function cancelTask(gitRoot: string, id: string, options: CallOptions = {}): Promise<Task> {
  const context = await openQuietly(gitRoot, options, "change");
  return viewOf(context.repo, await control.cancelTask(context, id));
}

export async function retryTask(gitRoot: string, id: string, options: CallOptions = {}): Promise<Task> {
  const context = await openQuietly(gitRoot, options, "read");
  return viewOf(context.repo, (await control.retryTask(context, id))[0]!);
}

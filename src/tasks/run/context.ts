import type { Log } from "../../base/child/log.ts";
import { RimzError } from "../../base/errors.ts";
import { findRoutes, type Route } from "../../land/route.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { saveTask, type Task, treeOf } from "../queue/records.ts";

export interface TaskContext extends Context {
  task: Task;
  log: Log;
  /** Records that the task has been stopped. */
  noteSignal: (signal: NodeJS.Signals) => void;
  /** Ends the task's hold on its tree, which lasts from the first turn to the end. */
  release: () => void;
}

/** A failure with a `setback` is one that another turn can mend. */
export type Result = { state: "done" | "failed"; reason: string } & Pick<Task, "next" | "setback" | "landedOn">;

/** Says what the task is doing now. Throws if it has been stopped. */
export function begin({ repo, task, log }: TaskContext, step: string, change: Partial<Task> = {}): void {
  if (task.state !== "running") throw new Error(task.reason);
  saveTask(repo, task, { ...change, reason: step });
  log.note(step);
}

export function requireTree({ repo, task }: TaskContext): Tree {
  const tree = treeOf(repo, task);
  if (tree) return tree;
  throw new RimzError("NOT_FOUND", "its tree is gone", "`rimz worktree restore` lists what can come back");
}

export async function routeOf(context: TaskContext): Promise<Route> {
  const route = (await findRoutes(context, [requireTree(context)], { askForge: "never" }))[0]!;
  if ("error" in route) throw route.error;
  return route;
}

// Finished tasks and their logs are bounded, and `gc` clears them.
import { rmSync } from "node:fs";
import { folderOf } from "../../agents/conversation.ts";
import { entryAt } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { listTrees } from "../../worktree/tree/trees.ts";
import { forgetSaved, holdsWork } from "../../worktree/undo/expiry.ts";
import type { Saved } from "../../worktree/undo/records.ts";
import {
  isUnfinished,
  listTasks,
  logPath,
  savedOf,
  type Task,
  taskIds,
  taskPath,
  treeOf,
  withQueueLock,
} from "./records.ts";

const MOST_TASKS = 500;
const MOST_OF_A_LOOP = 20;
const MOST_BYTES = 200_000_000;
/** A scheduled `gc` must leave the night's results for the morning. */
const KEPT_FROM_SCHEDULED_MS = 7 * 86_400_000;

/** The caller holds the queue's lock. */
export async function trimTasks(context: Context, tasks: Task[]): Promise<void> {
  const { repo } = context;
  const perLoop = new Map<string, number>();
  let [count, bytes] = [0, 0];
  for (const task of disposable(repo, tasks).reverse()) {
    const { loop } = task;
    if (loop) perLoop.set(loop, (perLoop.get(loop) ?? 0) + 1);
    const isSurplus = loop && perLoop.get(loop)! > MOST_OF_A_LOOP;
    // It holds no work, but a confined agent's home would keep it for ever.
    const saved = isSurplus && savedOf(repo, task);
    if (saved) await forgetSaved(context, [saved]);
    if (isSurplus || ++count > MOST_TASKS || (bytes += sizeOf(repo, task)) > MOST_BYTES) deleteTask(repo, task);
  }
}

export async function clearTasks(context: Context, { dryRun, scheduled }: { dryRun: boolean; scheduled: boolean }) {
  const { repo } = context;
  if (taskIds(repo).length === 0) return { ids: [], bytes: 0 };
  return withQueueLock(repo, () => {
    const before = scheduled ? Date.now() - KEPT_FROM_SCHEDULED_MS : Infinity;
    const tasks = disposable(repo, listTasks(context)).filter(({ endedAt = "" }) => Date.parse(endedAt) < before);
    const bytes = tasks.reduce((sum, task) => sum + sizeOf(repo, task), 0);
    for (const task of dryRun ? [] : tasks) deleteTask(repo, task);
    return { ids: tasks.map(({ id }) => id), bytes };
  });
}

/** A restore record that only its user may clear. */
export function workLeftBy(repo: Repository, task: Task): Saved | undefined {
  const saved = savedOf(repo, task);
  return saved && holdsWork(saved) ? saved : undefined;
}

/**
 * The last task in a tree stays as long as the tree, a loop's task as long as the work that it left, which counts against
 * the loop, and any task as long as one that may still run follows it.
 */
function disposable(repo: Repository, tasks: Task[]): Task[] {
  const trees = listTrees(repo);
  const lastInTree = new Map(tasks.map((task) => [task.tree?.id, task]));
  const isKept = (task: Task) =>
    isUnfinished(task) ||
    task.owner ||
    (task.loop && workLeftBy(repo, task)) ||
    (lastInTree.get(task.tree?.id) === task && treeOf(repo, task, trees));
  const followed = new Set<string | undefined>();
  for (const task of tasks.toReversed())
    if (task.state !== "done" && (isKept(task) || followed.has(task.id))) followed.add(task.after);
  return tasks.filter((task) => !isKept(task) && !followed.has(task.id));
}

const filesOf = (repo: Repository, { id }: Task) => [`${logPath(repo, id)}.old`, logPath(repo, id), taskPath(repo, id)];

function sizeOf(repo: Repository, task: Task): number {
  return filesOf(repo, task).reduce((sum, path) => sum + (entryAt(path)?.size ?? 0), 0);
}

function deleteTask(repo: Repository, task: Task): void {
  if (task.conversation) rmSync(folderOf(task.conversation), { recursive: true, force: true });
  for (const path of filesOf(repo, task)) rmSync(path, { force: true });
}

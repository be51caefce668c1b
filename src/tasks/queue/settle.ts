// What follows when a task ends without having done its work.
import { messageOf } from "../../base/errors.ts";
import { endProcessTree, NO_LEADER } from "../../base/processes.ts";
import type { Repository } from "../../git/repository.ts";
import { reclaimTree } from "../../worktree/reclaim.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { expiryOf, forgetSaved } from "../../worktree/undo/expiry.ts";
import { listSaved } from "../../worktree/undo/records.ts";
import {
  isOpen,
  isUnfinished,
  listTasks,
  predates,
  saveTask,
  tagOf,
  type Task,
  treeOf,
  withQueueLock,
} from "./records.ts";
import { announceTask } from "./view.ts";

export function endTask(repo: Repository, task: Task, ending: Pick<Task, "state" | "reason"> & Partial<Task>) {
  return announceTask(repo, saveTask(repo, task, { owner: undefined, endedAt: new Date().toISOString(), ...ending }));
}

export const unmetReason = ({ after }: Task) => `it was to follow ${after}, which did not get done`;

/** Tidies up after the tasks whose pane has died, and cancels those that wait in vain. */
export async function settleTasks(context: Context): Promise<void> {
  const { repo } = context;
  const abandoned = await withQueueLock(repo, async () => {
    const tasks = listTasks(context);
    const ownerless = tasks.filter((task) => task.owner && !isOpen(task));
    for (const task of ownerless) {
      await endProcessTree(NO_LEADER, { tag: tagOf(repo, task) });
      await endTask(repo, task, { state: task.state, reason: task.reason });
    }
    for (const task of tasks.filter(({ state, after }) => state === "queued" && after)) {
      const parent = tasks.find(({ id }) => id === task.after);
      if (parent && (isUnfinished(parent) || parent.state === "done")) continue;
      const next = parent && (parent.reason === unmetReason(parent) ? parent.next : `rimz task retry ${parent.id}`);
      await endTask(repo, task, { state: "cancelled", reason: unmetReason(task), next });
    }
    return ownerless;
  });
  for (const task of abandoned) await reclaimTreeOf(context, task);
}

/** The gate keeps a tree that holds work. */
export async function reclaimTreeOf(context: Context, task: Task): Promise<void> {
  const tree = treeOf(context.repo, task);
  if (!tree) return;
  try {
    const result = await reclaimTree(context, tree);
    if (result.outcome !== "removed" || predates(tree, task)) return;
    task.restoreId = result.restoreId;
    if (!result.report.empty) return;
    // A busy loop would otherwise leave thousands of restore records that hold nothing.
    const saved = listSaved(context).find(({ id }) => id === result.restoreId);
    if (saved && expiryOf(context, saved)) await forgetSaved(context, [saved]);
  } catch (error) {
    context.reporter.warn(`tree ${tree.name} kept: ${messageOf(error)}`);
  }
}

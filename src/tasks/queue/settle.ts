// What follows when a task ends without having done its work.
import { endProcessTree, NO_LEADER } from "../../base/processes.ts";
import type { Repository } from "../../git/repository.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { reclaimTreeOf } from "./reclaim.ts";
import { isOpen, isUnfinished, listTasks, saveTask, tagOf, type Task, withQueueLock } from "./records.ts";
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

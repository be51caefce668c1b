// What the room's worker does each time that something has happened: it says which tasks start and which loops fire.
import { hasCode } from "../base/errors.ts";
import { presenceOf } from "../base/processes.ts";
import { silent } from "../base/reporter.ts";
import { parseReference } from "../forge/reference.ts";
import { connect } from "../room/client.ts";
import { isAboutToRestart } from "../room/restart-locks.ts";
import type { Advance, Jobs } from "../room/trees/git-worker.ts";
import { openContext } from "../worktree/open.ts";
import { signalsFolder } from "../worktree/signals.ts";
import { findDue, fireDue } from "./loops/due.ts";
import { keyOf, listLoops } from "./loops/records.ts";
import { trimTasks } from "./queue/prune.ts";
import { isUnfinished, listTasks, readTask, type Task, withQueueLock } from "./queue/records.ts";
import { endTask, settleTasks } from "./queue/settle.ts";
import { treeNameOf } from "./queue/view.ts";
import { sidebarRows } from "./sidebar-rows.ts";

/** How soon to look again at a task whose pane belongs to a room that has died, or at a queue that a restart holds. */
const LOOK_AGAIN_MS = 1000;

export async function advance({ root, open, firing, crashes }: Jobs["advance"]["ask"]): Promise<Advance> {
  const context = await openContext(root, silent, "read").catch((error: unknown) => {
    if (!hasCode(error, "NOT_A_REPO")) throw error;
  });
  if (!context) return { start: [], fire: [], waiting: [], rows: [], wakeAt: null, watch: null };
  const { repo, config } = context;
  for (const { id, reason } of crashes) {
    await withQueueLock(repo, async () => {
      const task = readTask(context, id);
      if (task?.state === "queued")
        await endTask(repo, task, { state: "failed", reason: `it could not start: ${reason}` });
    });
  }
  await settleTasks(context);

  return withQueueLock(repo, async () => {
    const due = (await findDue(context)).filter((name) => !firing.includes(name));
    const tasks = listTasks(context);
    await trimTasks(context, tasks);
    const allLoops = listLoops(context);
    const loops = allLoops.filter(({ paused }) => !paused);
    const isHeld = isAboutToRestart(root);
    const starting = isHeld ? [] : chooseTasks(tasks, open, config.tasks.jobs);
    const unseen = tasks.filter((task) => !open.includes(task.id) && !starting.includes(task));
    const times = loops.flatMap(({ name, next }) =>
      next && ![...firing, ...due].includes(name) ? Date.parse(next) : [],
    );
    const hasStray = tasks.some(({ id, owner }) => owner && !open.includes(id) && presenceOf(owner) !== "unseen");
    if (hasStray || (isHeld && tasks.some(isUnfinished))) times.push(Date.now() + LOOK_AGAIN_MS);
    return {
      start: starting.map((task) => ({
        id: task.id,
        channel: treeNameOf(task) ?? task.id,
        handle: task.assignment.agent,
      })),
      fire: due,
      rows: sidebarRows(repo, unseen, allLoops),
      waiting: [...tasks.filter(({ state }) => state === "queued").map(({ id }) => id), ...loops.map(keyOf)],
      wakeAt: times.length > 0 ? Math.min(...times) : null,
      watch: loops.some(({ trigger }) => trigger.signal) ? signalsFolder(repo) : null,
    };
  });
}

/** A job apart, since a guard may take minutes. */
export async function fire({ root, loop, env }: Jobs["fire"]["ask"]): Promise<null> {
  await fireDue(await openContext(root, silent, "read"), loop, { reach: connect, env, waitMs: Infinity });
  return null;
}

/** In the order added. A task waits for the one that it follows, and for any before it in the same tree. */
function chooseTasks(tasks: Task[], open: string[], jobs: number): Task[] {
  const active = tasks.filter(({ id, owner }) => owner !== undefined || open.includes(id));
  const done = new Set(tasks.filter(({ state, owner }) => state === "done" && !owner).map(({ id }) => id));
  const taken = new Set(active.flatMap(placesOf));
  const ready = tasks.filter((task) => {
    if (!isUnfinished(task) || active.includes(task)) return false;
    const places = placesOf(task);
    const isFree = !places.some((place) => taken.has(place));
    for (const place of places) taken.add(place);
    return isFree && (task.after === undefined || done.has(task.after));
  });
  return ready.slice(0, Math.max(0, jobs - active.length));
}

/** What leads to its tree. That of a pull request or a branch has no name until the task has started. */
function placesOf(task: Task): string[] {
  const { fromPr, tree } = task.assignment;
  const pullRequest = fromPr && `pull request ${parseReference(fromPr).number}`;
  return [treeNameOf(task), pullRequest, tree.checkout && `branch ${tree.checkout}`].flatMap((place) => place ?? []);
}

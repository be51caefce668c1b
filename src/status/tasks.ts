import * as v from "valibot";
// The tasks that have not landed, and the loops that have stopped.
import { lockOwner } from "../base/lock.ts";
import { pick } from "../base/records.ts";
import { shellLine } from "../base/text.ts";
import { roomPaths } from "../room/paths.ts";
import { listLoops } from "../tasks/loops/records.ts";
import { isUnfinished, listTasks } from "../tasks/queue/records.ts";
import { viewOf } from "../tasks/queue/view.ts";
import type { Context } from "../worktree/tree/context.ts";
import { listTrees } from "../worktree/tree/trees.ts";

export const TaskRow = v.object({
  host: v.nullable(v.string()),
  repo: v.string(),
  /** A task's, or a paused loop's name. */
  id: v.string(),
  state: v.string(),
  prompt: v.string(),
  /** Null unless its tree stands. */
  tree: v.nullable(v.string()),
  reason: v.string(),
  next: v.string(),
});
export type TaskRow = v.InferOutput<typeof TaskRow>;

/** Long enough for a weekend. */
const SHOWN_WITHOUT_TREE_MS = 3 * 86_400_000;

export function taskRows(context: Context): { tasks: TaskRow[]; loops: TaskRow[] } {
  const { repo } = context;
  const place = { host: null, repo: repo.root };
  const fromAnywhere = (command: string) => `${command} ${shellLine(["--root", repo.root])}`;
  const hasRoom = lockOwner(roomPaths(repo.root).lock) !== undefined;
  const trees = listTrees(repo);
  const tasks = listTasks(context).flatMap((task): TaskRow | [] => {
    const view = viewOf(repo, task, trees);
    const { id, state, after, path, endedAt, addedAt } = view;
    // Work that was delivered, and whose tree has gone since, has been dealt with.
    const isDealtWith = task.work && task.work.head !== task.work.baseCommit;
    const isRecent = Date.now() - Date.parse(endedAt ?? addedAt) < SHOWN_WITHOUT_TREE_MS;
    if (task.landedOn || !(isUnfinished(task) || path || (isRecent && !isDealtWith))) return [];
    const waiting = hasRoom ? `it waits for ${after ?? "its turn"}` : "no room is running";
    const look = state === "queued" ? "rimz task wait" : `rimz task log ${id}${state === "running" ? " --follow" : ""}`;
    return {
      ...place,
      ...pick(view, "id", "state", "prompt"),
      tree: path && view.tree,
      reason: state === "queued" ? waiting : (view.reason ?? "it is starting"),
      next: fromAnywhere(view.next?.startsWith("rimz ") ? view.next : look),
    };
  });
  const loops = listLoops(context).flatMap(({ name, paused, assignment: { prompt } }): TaskRow | [] => {
    const next = fromAnywhere(`rimz loop resume ${name}`);
    return paused ? { ...place, id: name, state: "paused", prompt, tree: null, reason: paused, next } : [];
  });
  return { tasks, loops };
}

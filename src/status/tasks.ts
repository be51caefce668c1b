// The tasks that have not landed, and the loops that have stopped.
import * as v from "valibot";
import { lockOwner } from "../base/lock.ts";
import { pick } from "../base/records.ts";
import { shellLine } from "../base/text.ts";
import { roomPaths } from "../room/paths.ts";
import { listLoops } from "../tasks/loops/records.ts";
import { listTasks } from "../tasks/queue/records.ts";
import { unlandedOf } from "../tasks/queue/view.ts";
import type { Context } from "../worktree/tree/context.ts";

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

export function taskRows(context: Context): { tasks: TaskRow[]; loops: TaskRow[] } {
  const { repo } = context;
  const place = { host: null, repo: repo.root };
  const fromAnywhere = (command: string) => `${command} ${shellLine(["--root", repo.root])}`;
  const hasRoom = lockOwner(roomPaths(repo.root).lock) !== undefined;
  const tasks = unlandedOf(repo, listTasks(context)).map((view): TaskRow => {
    const { id, state, after, path } = view;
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

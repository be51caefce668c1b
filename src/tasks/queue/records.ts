// A task on disk. While it has an owner, only that process writes it. Everybody else holds the queue's lock.
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { withLock } from "../../base/lock.ts";
import { mayBeAlive } from "../../base/processes.ts";
import { recordFormat } from "../../base/records.ts";
import { digest } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";
import { Signal } from "../../worktree/signals.ts";
import { type Reading, statePath } from "../../worktree/tree/context.ts";
import { listTrees, type Tree } from "../../worktree/tree/trees.ts";
import { PARTS, restoreFormat, type Saved } from "../../worktree/undo/records.ts";

const Text = v.optional(v.string());
const Flag = v.optional(v.boolean());

/** What is to be done, and how. A loop keeps one for all its tasks. */
export const Assignment = v.object({
  prompt: v.string(),
  agent: v.string(),
  model: Text,
  args: v.array(v.string()),
  tree: v.object({
    name: Text,
    base: Text,
    branch: Text,
    checkout: Text,
    include: v.optional(v.array(v.string())),
    carry: Flag,
    pool: Flag,
    trustPr: Flag,
    noFetch: Flag,
    noSync: Flag,
  }),
  fromPr: Text,
  isolation: v.object({ mode: Text, template: Text, firewall: Flag }),
  maxTries: v.number(),
  timeoutMs: v.optional(v.number()),
  land: Flag,
  noCheck: Flag,
});
export type Assignment = v.InferOutput<typeof Assignment>;

const Task = v.object({
  id: v.pipe(v.string(), v.regex(/^t\d+$/)),
  assignment: Assignment,
  after: Text,
  loop: Text,
  /** The loop that is behind it: its own, or that of the task whose agent added it. */
  cause: Text,
  signal: v.optional(Signal),
  state: v.picklist(["queued", "running", "done", "failed", "cancelled", "interrupted"]),
  /** Its pane's program, until all that it started is over. */
  owner: v.optional(v.object({ pid: v.number(), started: v.string() })),
  tries: v.number(),
  exitCode: v.optional(v.number()),
  /** What it is doing, or how it ended, and the command to go on with. */
  reason: Text,
  next: Text,
  tree: v.optional(v.object({ name: v.string(), id: v.string() })),
  /** Where its commits stood when it was done, and the branch that they came from or went to. */
  work: v.optional(v.object({ head: v.string(), baseCommit: v.string(), target: v.string() })),
  landedOn: Text,
  /** The restore record of the tree that it removed, if it made that tree or ignored files went with it. */
  restoreId: Text,
  conversation: v.optional(v.object({ id: v.pipe(v.string(), v.uuid()), startedAt: v.string() })),
  /** What the agent's next turn has to mend: the gist of a failed check's `log`, or conflicts in `paths`. */
  setback: v.optional(v.object({ log: Text, paths: v.array(v.string()) })),
  addedAt: v.string(),
  startedAt: Text,
  endedAt: Text,
});
export type Task = v.InferOutput<typeof Task>;

export const taskFormat = recordFormat("task", 1, Task);
export const counterFormat = recordFormat("task counter", 1, v.object({ last: v.number() }));

export const tasksFolder = (repo: Repository) => statePath(repo, "tasks");
export const taskPath = (repo: Repository, id: string) => join(tasksFolder(repo), `${id}.json`);
export const logPath = (repo: Repository, id: string) => join(tasksFolder(repo), `${id}.log`);

/** Guards the loops too. */
export function withQueueLock<T>(repo: Repository, work: () => T | Promise<T>): Promise<T> {
  return withLock(statePath(repo, "locks/tasks"), { what: "the queue of tasks" }, work);
}

/** Oldest first. */
export function taskIds(repo: Repository): string[] {
  const numbers = namesIn(tasksFolder(repo)).flatMap((name) => /^t(\d+)\.json$/.exec(name)?.[1] ?? []);
  return numbers.sort((a, b) => Number(a) - Number(b)).map((number) => `t${number}`);
}

export function readTask({ repo, reporter }: Reading, id: string): Task | undefined {
  const task = taskFormat.tryRead(taskPath(repo, id), reporter);
  if (!task?.owner || mayBeAlive(task.owner)) return task;
  // It may have finished between the reading and the look at its owner.
  const last = taskFormat.tryRead(taskPath(repo, id));
  if (last?.state !== "running" || mayBeAlive(last.owner ?? task.owner)) return last;
  return { ...last, state: "interrupted", reason: "its room or its pane was killed" };
}

export function listTasks(context: Reading): Task[] {
  return taskIds(context.repo).flatMap((id) => readTask(context, id) ?? []);
}

/** `written` may leave out the `t`. */
export function findTask(context: Reading, written: string): Task {
  const number = /^t?(\d{1,15})$/.exec(written)?.[1];
  const task = number && readTask(context, `t${number}`);
  if (task) return task;
  throw new RimzError("NOT_FOUND", `there is no task \`${written}\``, "`rimz task list` shows the tasks");
}

export function saveTask(repo: Repository, task: Task, change: Partial<Task> = {}): Task {
  taskFormat.write(taskPath(repo, task.id), Object.assign(task, change));
  return task;
}

export function isUnfinished({ state }: Task): boolean {
  return state === "queued" || state === "running";
}

/** It is unfinished, or its pane is still tidying up. */
export function isOpen(task: Task | undefined): boolean {
  return task !== undefined && (isUnfinished(task) || (task.owner !== undefined && mayBeAlive(task.owner)));
}

/** The tree that it has worked in, under whatever name, if that still stands. */
export function treeOf(repo: Repository, task: Task, trees = listTrees(repo)): Tree | undefined {
  return trees.find((tree): tree is Tree => tree.marker !== undefined && tree.marker.id === task.tree?.id);
}

/** Its restore record, until that is restored or forgotten. */
export function savedOf(repo: Repository, { restoreId: id }: Task): Saved | undefined {
  if (id === undefined) return undefined;
  const folder = statePath(repo, "removed", id);
  const record = restoreFormat.tryRead(join(folder, PARTS.record));
  return record && { id, folder, record };
}

/** Whether the tree was there before this run of the task. */
export function predates({ marker }: Tree, { startedAt = "" }: Task): boolean {
  return marker.created_at < startedAt;
}

/** In the environment of everything that a task starts, so that none of it can outlive the task. */
export function tagOf(repo: Repository, { id }: Task): string {
  return `RIMZ_TASK_TAG=${digest(repo.commonDir)}-${id}`;
}

import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { isNearlyFull } from "../../base/files.ts";
import { outsideAnyPane } from "../../base/paths.ts";
import type { Repository } from "../../git/repository.ts";
import { ensure, type RoomClient } from "../../room/client.ts";
import { callerEnvironment } from "../../worktree/caller-environment.ts";
import { rememberRepository } from "../../worktree/register/known-repositories.ts";
import type { Context, Reading } from "../../worktree/tree/context.ts";
import type { Plan } from "./plan.ts";
import {
  type Assignment,
  counterFormat,
  isUnfinished,
  listTasks,
  saveTask,
  type Task,
  taskIds,
  tasksFolder,
  withQueueLock,
} from "./records.ts";
import { announceTask } from "./view.ts";

const MOST_UNFINISHED = 1000;
/** Unattended work leaves this much of the disk to its user. */
const SPARE_BYTES = 50_000_000;

export type Environment = Record<string, string>;

/** What this command hands to a task or a loop. */
export function ownEnvironment(repo: Repository): Environment {
  return outsideAnyPane(callerEnvironment(repo.root)) as Environment;
}

/** Returns once the task is on disk, and the room knows. */
export async function addTask(context: Context, { assignment, after }: Plan): Promise<Task> {
  const { repo } = context;
  using room = await ensure(repo.root);
  const task = { assignment, after, cause: process.env.RIMZ_LOOP };
  return await withQueueLock(repo, () => enqueue(context, room, task, ownEnvironment(repo)));
}

/** The caller holds the queue's lock, so the room has the environment before its worker can see the task. */
export async function enqueue(
  context: Reading,
  room: RoomClient,
  draft: Pick<Task, "assignment" | "after" | "loop" | "cause" | "signal">,
  env: Environment,
): Promise<Task> {
  const { repo } = context;
  const ids = taskIds(repo);
  if (ids.length >= MOST_UNFINISHED && listTasks(context).filter(isUnfinished).length >= MOST_UNFINISHED)
    throw new RimzError("POOL_FULL", `the queue is full, with ${MOST_UNFINISHED} tasks`, "wait, or cancel some");
  if (isNearlyFull(repo.commonDir, SPARE_BYTES))
    throw new RimzError("ERROR", "the disk is nearly full", "free some space; `rimz gc` may help");

  const counter = join(tasksFolder(repo), "counter.json");
  const last = Math.max(counterFormat.tryRead(counter)?.last ?? 0, Number(ids.at(-1)?.slice(1) ?? 0)) + 1;
  const id = `t${last}`;
  counterFormat.write(counter, { last }, { durable: false });
  rememberRepository(repo);
  await room.request("tasks.wake", { environments: { [id]: env } });
  const assignment = withTreeName(draft.assignment, id, draft.loop);
  const task = saveTask(repo, {
    id,
    ...draft,
    assignment,
    state: "queued",
    tries: 0,
    addedAt: new Date().toISOString(),
  });
  await announceTask(repo, task);
  return task;
}

/** Such as `t7-fix-the-login`, unless the assignment leads to a name of its own. */
function withTreeName(assignment: Assignment, id: string, loop: string | undefined): Assignment {
  const { tree, fromPr, prompt } = assignment;
  if (tree.pool || (tree.name ?? tree.checkout ?? fromPr) !== undefined) return assignment;
  const words = (loop ?? prompt).toLowerCase().match(/[\p{L}\p{N}]{1,12}/gu) ?? [];
  return { ...assignment, tree: { ...tree, name: [id, ...words.slice(0, 3)].join("-") } };
}

// A firing: a loop adds a task, unless something speaks against it.
import { runCaptured } from "../../base/child/captured.ts";
import { lastLines } from "../../base/child/log.ts";
import { messageOf } from "../../base/errors.ts";
import { formatBytes, plural } from "../../base/text.ts";
import { currentTry } from "../../git/try-record.ts";
import type { RoomClient } from "../../room/client.ts";
import type { Signal } from "../../worktree/signals.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { listTrees } from "../../worktree/tree/trees.ts";
import { sizeOf } from "../../worktree/undo/expiry.ts";
import { enqueue, type Environment } from "../queue/add.ts";
import { workLeftBy } from "../queue/prune.ts";
import { isUnfinished, listTasks, readTask, treeOf, withQueueLock } from "../queue/records.ts";
import { pause } from "./manage.ts";
import { announceLoop, listLoops, type Loop, saveLoop } from "./records.ts";

const FAILURES_TO_PAUSE = 3;
const MOST_TREES = 10;
const MOST_LEFT = { records: 200, bytes: 1_000_000_000 };
const GUARD_TIMEOUT_MS = 10 * 60_000;

export interface Firing {
  name: string;
  /** The id of the task that it added, or else why there is none. */
  task: string | null;
  reason: string | null;
}

export interface Occasion {
  room: RoomClient;
  env: Environment;
  signal?: Signal | undefined;
  /** Its user asks for it, so a pause is no obstacle. */
  byHand?: boolean;
}

export async function fireLoop(
  context: Context,
  name: string,
  { room, env, signal, byHand }: Occasion,
): Promise<Firing> {
  const { repo } = context;
  const read = () => listLoops(context).find((loop) => loop.name === name);
  const before = read();
  const objection = before && (findObstacle(context, before) ?? (await askGuard(context, before, env, signal)));

  return withQueueLock(repo, async () => {
    const loop = read();
    if (!loop || !before) return { name, task: null, reason: "it has been removed" };
    await reviewLastTask(context, loop);
    let reason = (byHand ? undefined : loop.paused) ?? objection ?? findObstacle(context, loop);
    const draft = { assignment: loop.assignment, loop: name, cause: name, signal };
    const task = reason
      ? undefined
      : await enqueue(context, room, draft, env).catch((error: unknown) => {
          // That is no reason to skip: the next room fires it.
          if (room.isClosed) throw error;
          reason = messageOf(error);
          return undefined;
        });
    saveLoop(repo, loop, { skipped: reason, ...(task && { last: { id: task.id, counted: false } }) });
    const firing = { name, task: task?.id ?? null, reason: reason ?? null };
    await announceLoop(repo, task ? "fired" : "skipped", name, firing);
    return firing;
  });
}

/** Takes in how its last task ended, which may pause it. The caller holds the queue's lock. */
export async function reviewLastTask(context: Context, loop: Loop): Promise<void> {
  const task = loop.last && !loop.last.counted && readTask(context, loop.last.id);
  if (!task || isUnfinished(task)) return;
  const failures = task.state === "done" ? 0 : loop.failures + Number(task.state === "failed");
  saveLoop(context.repo, loop, { failures, last: { id: task.id, counted: true } });
  const reason = failures >= FAILURES_TO_PAUSE ? `its last ${failures} tasks failed` : findExcess(context, loop);
  if (reason && !loop.paused) await pause(context.repo, loop, reason);
}

/** What its tasks leave in ignored files may be their whole result, so the loop gives way, and not the files. */
function findExcess(context: Context, { name }: Loop): string | undefined {
  const records = listTasks(context).flatMap((task) => (task.loop === name && workLeftBy(context.repo, task)) || []);
  const bytes = records.reduce((sum, saved) => sum + sizeOf(saved), 0);
  if (records.length < MOST_LEFT.records && bytes < MOST_LEFT.bytes) return undefined;
  const held = `${plural(records.length, "restore record")} (${formatBytes(bytes)})`;
  return `its tasks have left ignored files in ${held}, which \`rimz worktree forget\` clears`;
}

function findObstacle(context: Context, { name }: Loop): string | undefined {
  const { repo } = context;
  const own = listTasks(context).filter(({ cause }) => cause === name);
  const unfinished = own.find(isUnfinished);
  if (unfinished) return `its task ${unfinished.id} is unfinished`;
  const trees = listTrees(repo);
  const standing = new Set(own.flatMap((task) => treeOf(repo, task, trees) ?? []));
  return standing.size >= MOST_TREES ? `${standing.size} of its trees wait to be landed or removed` : undefined;
}

async function askGuard({ repo }: Context, { name, guard }: Loop, env: Environment, signal: Signal | undefined) {
  if (guard === undefined) return undefined;
  if (currentTry(repo)?.foreign) return "--if would run among the files that the main checkout is trying";
  const facts = { RIMZ_LOOP: name, RIMZ_SIGNAL: signal?.name ?? "", RIMZ_SIGNAL_TREES: signal?.trees.join(" ") ?? "" };
  let output = "";
  const keepEnd = (bytes: Buffer) => (output = (output + bytes.toString()).slice(-1000));
  const { exitCode, timedOut, reason } = await runCaptured(
    { argv: ["/bin/sh", "-c", guard], cwd: repo.root, env: { ...env, ...facts, PWD: repo.root } },
    { limit: { ms: GUARD_TIMEOUT_MS }, output: [keepEnd], daemons: "end" },
  );
  return exitCode === 0 && !timedOut ? undefined : [`--if said no (${reason})`, ...lastLines(output, 1)].join(": ");
}

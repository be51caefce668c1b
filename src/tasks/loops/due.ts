// Which loops have to fire now. A time or a signal stays in its loop's record until it has fired, so a kill loses none.
import { isDeepStrictEqual } from "node:util";
import { unlessLocked, withLock } from "../../base/lock.ts";
import { connect, ensure, type RoomClient } from "../../room/client.ts";
import { listenForSignals, MOST_PENDING, pendingSignals, raiseSignal, type Signal } from "../../worktree/signals.ts";
import { type Context, statePath } from "../../worktree/tree/context.ts";
import { type Environment, ownEnvironment } from "../queue/add.ts";
import { listTasks, withQueueLock } from "../queue/records.ts";
import { fireLoop, type Firing, reviewLastTask } from "./fire.ts";
import { findLoop, listLoops, type Loop, saveLoop } from "./records.ts";
import { nextTime } from "./schedule.ts";

/** Hands each loop the signals that have come for it, and names those that are due. Needs the queue's lock. */
export async function findDue(context: Context): Promise<string[]> {
  const loops = listLoops(context);
  for (const loop of loops) await reviewLastTask(context, loop);
  const listeners = loops.filter(({ paused, trigger }) => !paused && trigger.signal);
  deliverSignals(context, listeners);
  listenForSignals(context.repo, listeners.length > 0);
  return loops.filter(isDue).map(({ name }) => name);
}

const isDue = ({ heard = [], next }: Loop) => heard.length > 0 || Date.parse(next ?? "") <= Date.now();

function deliverSignals(context: Context, listeners: Loop[]): void {
  const pending = pendingSignals(context.repo);
  // The room's worker also checks and reclaims the trees of a loop's tasks, and does not know whose they are.
  const tasks = pending.length > 0 ? listTasks(context).filter((task) => task.cause && !task.assignment.tree.pool) : [];
  const isOfLoops = ({ name, trees }: Signal) =>
    ["check.failed", "worktree.removed"].includes(name) && tasks.some(({ tree }) => tree && trees.includes(tree.name));
  const signals = pending.map(({ signal }) => signal).filter((signal) => !isOfLoops(signal));
  for (const loop of listeners) {
    const fresh = signals.filter(({ name, at }) => name === loop.trigger.signal && at >= loop.since);
    if (fresh.length > 0)
      saveLoop(context.repo, loop, { heard: [...(loop.heard ?? []), ...fresh].slice(-MOST_PENDING) });
  }
  for (const { discard } of pending) discard();
}

interface Firer {
  /** It fires nothing if this finds no room. */
  reach: (root: string) => Promise<RoomClient | undefined>;
  env: Environment;
  /** For another process that is firing the same loop. */
  waitMs: number;
}

/** Undefined if the loop is no longer due. Of several signals, the first that the guard agrees to fires it. */
export function fireDue(context: Context, name: string, { reach, env, waitMs }: Firer): Promise<Firing | undefined> {
  const { repo } = context;
  const read = () => listLoops(context).find((loop) => loop.name === name);
  return withLock(statePath(repo, "locks", `loop ${name}`), { what: `the loop ${name}`, waitMs }, async () => {
    const due = read();
    if (!due || !isDue(due)) return undefined;
    using room = await reach(repo.root);
    if (!room) return undefined;
    const [first, ...others] = due.heard ?? [];
    let firing = await fireLoop(context, name, { room, env, signal: first });
    for (const signal of others) if (!firing.task) firing = await fireLoop(context, name, { room, env, signal });
    await withQueueLock(repo, () => {
      const loop = read();
      if (loop) saveLoop(repo, loop, leftAfter(due, loop));
    });
    return firing;
  });
}

/** While the guard ran, the loop may have heard more, or been paused. */
function leftAfter(fired: Loop, { heard, next, trigger }: Loop): Pick<Loop, "heard" | "next"> {
  return {
    heard: heard?.filter((signal) => !fired.heard?.some((used) => isDeepStrictEqual(used, signal))),
    next: next && next === fired.next ? nextTime(trigger, new Date(), new Date(next))?.toISOString() : next,
  };
}

/** `loop run --due`. It starts the room only for a task. */
export async function runDue(context: Context): Promise<Firing[]> {
  const { repo } = context;
  const due = await withQueueLock(repo, () => findDue(context));
  const firer = { reach: ensure, env: ownEnvironment(repo), waitMs: 0 };
  const firings = await Promise.all(due.map((name) => unlessLocked(fireDue(context, name, firer))));
  if (listTasks(context).some(({ state }) => state === "queued")) (await ensure(repo.root)).close();
  return firings.filter((firing) => firing !== undefined);
}

export async function runNow(context: Context, written: string): Promise<Firing> {
  const { name } = findLoop(context, written);
  using room = await ensure(context.repo.root);
  return await fireLoop(context, name, { room, env: ownEnvironment(context.repo), byHand: true });
}

/** `events emit`. Returns the loops that listen, once they have fired. */
export async function emitSignal(context: Context, name: string): Promise<string[]> {
  const { repo } = context;
  const listeners = listLoops(context).filter(({ paused, trigger }) => !paused && trigger.signal === name);
  const isHeard = listeners.length > 0 && raiseSignal(repo, name);
  using room = await (isHeard ? ensure : connect)(repo.root);
  await room?.request("events.announce", { type: "signal", name });
  if (isHeard) await room?.request("tasks.wake", { wait: true });
  return isHeard ? listeners.map((loop) => loop.name) : [];
}

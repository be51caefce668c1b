// Which loops have to fire now.
import { connect, ensure, type RoomClient } from "../../room/client.ts";
import type { DueLoop } from "../../room/trees/git-worker.ts";
import { listenForSignals, pendingSignals, raiseSignal, type Signal } from "../../worktree/signals.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { type Environment, ownEnvironment } from "../queue/add.ts";
import { listTasks, withQueueLock } from "../queue/records.ts";
import { fireLoop, type Firing, reviewLastTask } from "./fire.ts";
import { findLoop, listLoops, saveLoop } from "./records.ts";
import { nextTime } from "./schedule.ts";

/** Uses up the times and signals that have come, but none for a loop that is `firing`. Needs the queue's lock. */
export async function takeDue(context: Context, firing: string[] = []): Promise<DueLoop[]> {
  const { repo } = context;
  const loops = listLoops(context);
  for (const loop of loops) await reviewLastTask(context, loop);
  const active = loops.filter(({ paused }) => !paused);
  const heard = takeSignals(
    context,
    active.flatMap(({ name, trigger }) => (firing.includes(name) && trigger.signal) || []),
  );
  listenForSignals(
    repo,
    active.some(({ trigger }) => trigger.signal),
  );

  const now = new Date();
  return active.flatMap((loop): DueLoop[] => {
    const { name, trigger, since, next } = loop;
    const signals = heard.filter((signal) => signal.name === trigger.signal && signal.at >= since);
    if (signals.length > 0) return [{ name, signals }];
    if (!next || new Date(next) > now || firing.includes(name)) return [];
    saveLoop(repo, loop, { next: nextTime(trigger, now, new Date(next))?.toISOString() });
    return [{ name, signals: [] }];
  });
}

function takeSignals(context: Context, postponed: string[]): Signal[] {
  const pending = pendingSignals(context.repo).filter(({ signal }) => !postponed.includes(signal.name));
  for (const { discard } of pending) discard();
  // The room's worker also checks and reclaims the trees of a loop's tasks, and does not know whose they are.
  const tasks = pending.length > 0 ? listTasks(context).filter((task) => task.cause && !task.assignment.tree.pool) : [];
  const isOfLoops = ({ name, trees }: Signal) =>
    ["check.failed", "worktree.removed"].includes(name) && tasks.some(({ tree }) => tree && trees.includes(tree.name));
  return pending.map(({ signal }) => signal).filter((signal) => !isOfLoops(signal));
}

/** Of several signals, the first that the guard agrees to fires it. */
export async function fireDue(context: Context, room: RoomClient, due: DueLoop, env: Environment): Promise<Firing> {
  let firing = await fireLoop(context, due.name, { room, env, signal: due.signals[0] });
  for (const signal of due.signals.slice(1))
    if (!firing.task) firing = await fireLoop(context, due.name, { room, env, signal });
  return firing;
}

/** `loop run --due`. It starts the room only for a task. */
export async function runDue(context: Context): Promise<Firing[]> {
  const { repo } = context;
  const due = await withQueueLock(repo, () => takeDue(context));
  if (due.length === 0 && !listTasks(context).some(({ state }) => state === "queued")) return [];
  using room = await ensure(repo.root);
  return await Promise.all(due.map((one) => fireDue(context, room, one, ownEnvironment(repo))));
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

import { setTimeout as delay } from "node:timers/promises";
import { RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { someOf } from "../../base/text.ts";
import { connect, ensure } from "../../room/client.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { findTask, isOpen, listTasks, readTask, type Task } from "./records.ts";

const POLL_MS = 100;
/** Time for a room that was stopped to be started again by whoever stopped it. */
const RESTART_MS = 5000;

/** Returns the tasks once all have ended. With no ids that is every task, even one that is added meanwhile. */
export async function waitForTasks(context: Context, written: string[], timeoutMs = Infinity): Promise<Task[]> {
  const { repo, reporter } = context;
  const ids = [...new Set(written.map((one) => findTask(context, one).id))];
  const quiet = { repo, reporter: silent };
  const read = () =>
    ids.length > 0
      ? ids.flatMap((id) => readTask(quiet, id) ?? [])
      : listTasks(quiet).filter(({ id }) => id !== process.env.RIMZ_TASK);
  const deadline = Date.now() + timeoutMs;

  for (let stoppedAt: number | undefined; ; await delay(POLL_MS)) {
    const mayStart = stoppedAt === undefined && read().some(({ state }) => state === "queued");
    using room = await (mayStart ? ensure : connect)(repo.root);
    let isConnected = room !== undefined;
    if (room) stoppedAt = undefined;
    void room?.closed.then(() => (isConnected = false));
    room?.on("event", ({ type }) => type === "server.stopping" && (stoppedAt = Date.now()));
    room?.notify("events.subscribe", {});
    // A signal that has just been raised may yet add a task.
    let isAwake = !room;
    const woken = room?.request("tasks.wake", { wait: ids.length === 0 });
    void woken?.catch(() => {}).then(() => (isAwake = true));
    const waitWhile = async (holds: () => boolean) => {
      for (; holds() && Date.now() <= deadline;) await delay(POLL_MS);
    };
    await waitWhile(() => !isAwake);

    for (let isFirst = true; isFirst || isConnected; isFirst = false) {
      const tasks = read();
      const open = tasks.filter(isOpen).map(({ id }) => id);
      if (open.length === 0) return tasks;
      if (Date.now() > deadline) throw new RimzError("TIMEOUT", `still unfinished: ${someOf(open)}`, "wait again");
      if (Date.now() > (stoppedAt ?? Infinity) + RESTART_MS)
        throw new RimzError("ERROR", `the room was stopped before ${someOf(open)}`, "`rimz task wait` starts it again");
      reporter.step(`waiting for ${someOf(open)}`);
      // One record is read at each look, however long the queue.
      await waitWhile(() => isConnected && isOpen(readTask(quiet, open[0]!)));
    }
  }
}

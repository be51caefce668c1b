// A task's life, as its pane runs it: the agent's turn, the commit of what it left, then the check or the landing.
import { Log } from "../../base/child/log.ts";
import { messageOf, RimzError } from "../../base/errors.ts";
import { onInterrupt } from "../../base/interrupts.ts";
import { thisProcess } from "../../base/processes.ts";
import { someOf } from "../../base/text.ts";
import { isAboutToRestart } from "../../room/restart-locks.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { CANCELLED } from "../queue/control.ts";
import { reclaimTreeOf } from "../queue/reclaim.ts";
import { logPath, readTask, saveTask, withQueueLock } from "../queue/records.ts";
import { endTask } from "../queue/settle.ts";
import { announceTask } from "../queue/view.ts";
import type { Pane } from "../unattended.ts";
import type { Result, TaskContext } from "./context.ts";
import { CHANGED_NOTHING, deliver } from "./deliver.ts";
import { takeTurn } from "./turn.ts";

const INTERRUPTED = { state: "interrupted", reason: "its room was stopped or killed" } as const;
const SHOW_AS_WORKING = "\x1b]7501;state=working\x1b\\";

export async function runTask(given: Context, id: string, { echo, singlesOut }: Pane): Promise<void> {
  const { repo } = given;
  // Only this step starts a task, and it comes before anything runs, so no task runs twice.
  const task = await withQueueLock(repo, () => {
    const queued = readTask(given, id);
    const claim = { state: "running", owner: thisProcess(), startedAt: new Date().toISOString() } as const;
    return queued?.state === "queued" && !isAboutToRestart(repo.root) ? saveTask(repo, queued, claim) : undefined;
  });
  if (!task) return;
  function noteSignal(signal: NodeJS.Signals): void {
    if (task?.state === "running" || task?.state === "interrupted")
      saveTask(repo, task, singlesOut(signal) ? CANCELLED : INTERRUPTED);
  }
  // Whatever is under way ends as it does on any Ctrl-C, and the room's worker tidies up.
  onInterrupt(noteSignal);
  echo(Buffer.from(SHOW_AS_WORKING));
  await announceTask(repo, task);

  const log = new Log(logPath(repo, id), echo);
  const reporter = { step() {}, warn: (warning: string) => log.lines(warning) };
  Object.assign(process.env, { RIMZ_TASK: id }, task.cause && { RIMZ_LOOP: task.cause });
  const context: TaskContext = { ...given, reporter, task, log, noteSignal, release() {} };
  const result = await work(context).catch((error: unknown): Result => {
    if (error instanceof RimzError) log.lines(`${error.message}; ${error.hint}`);
    return { state: "failed", reason: messageOf(error) };
  });
  if (task.state !== "running") return log.flush();
  saveTask(repo, task, result);
  log.lines(`${id} ${result.state}: ${result.reason}`);
  context.release();
  const ignored = someOf(await reclaimTreeOf(context, task));
  if (ignored) log.note(`its ignored files are saved (${ignored}): rimz worktree restore ${task.restoreId}`);
  const isAllItDid = ignored && result.reason === CHANGED_NOTHING;
  await endTask(repo, task, isAllItDid ? { ...result, reason: `it left only ignored files: ${ignored}` } : result);
}

async function work(context: TaskContext): Promise<Result> {
  const { repo, task } = context;
  for (let turn = 1; ; turn++) {
    const result = (await takeTurn(context)) ?? (await deliver(context));
    if (!result.setback || turn >= task.assignment.maxTries) return result;
    context.log.lines(result.reason);
    saveTask(repo, task, { setback: result.setback });
  }
}

import { type Finished, type Foreground, runInForeground } from "../base/child/foreground.ts";
import type { Program } from "../base/child/program.ts";
import { hasCode, messageOf, RimzError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import { confine } from "../sandbox/confine.ts";
import type { Report } from "../sandbox/supervisor/caller.ts";
import type { Reclaimed } from "../worktree/reclaim.ts";
import { expireHistory } from "./expire.ts";
import type { Job } from "./job.ts";
import type { Place } from "./place.ts";
import { forgetLaunch, type LaunchRecord } from "./record.ts";
import { drawUpRoster, remember } from "./roster.ts";
import { equipSeat, launchSite } from "./start.ts";

export type Headless = Finished & { handle: string; record: LaunchRecord };

/** Returned, not thrown, because its tree is reclaimed like any other. */
export type FalseStart = { failure: unknown; record: LaunchRecord };

/** Runs the launch's one member in the foreground. It needs no room, and starts none. */
export async function runHeadless(job: Job, place: Place): Promise<Headless | FalseStart> {
  const roster = drawUpRoster(job, place, []);
  const [seat] = roster.seats;
  if (!seat) throw new RimzError("USAGE", "-p needs an agent", "name one, such as claude");
  const { argv, handle } = seat;
  const { env, access } = equipSeat(place, seat);
  remember(job, roster);
  await expireHistory(job);
  job.request.headless?.onStart();

  const { isolation, reporter } = job;
  const program = { argv, cwd: place.cwd, env: { ...env, RIMZ_CHANNEL: place.channel, RIMZ_HANDLE: handle } };
  const manner = { terminal: false, daemons: "end", capture: job.request.headless?.capture } as const;
  const { record } = roster;
  try {
    if (isolation.mode === "host") return { ...(await runInForeground(program, manner)), handle, record };
    const confined = confine(isolation, launchSite(job, place), { argv, terminal: false, ...access });
    return { ...(await runSupervisor({ ...program, argv: confined }, manner, reporter)), handle, record };
  } catch (failure) {
    return { failure, record };
  }
}

/** What the supervisor reports becomes this command's own warning or error, in the format that was asked for. */
async function runSupervisor(program: Program, manner: Foreground, reporter: Reporter): Promise<Finished> {
  let error: RimzError | undefined;
  const onMessage = (message: unknown) => {
    const report = message as Report;
    if ("warning" in report) return reporter.warn(report.warning);
    const { failure } = report;
    error = Object.assign(new RimzError(failure.code, failure.message, failure.hint), { stack: failure.stack });
  };
  // It ends the agent's daemons itself, and its container may still serve other runs.
  const finished = await runInForeground(program, { ...manner, daemons: "spare", onMessage });
  if (error) throw error;
  return finished;
}

/** Never throws: the run's exit code is what its caller is waiting for, and a tree that stays costs nothing. */
export async function reclaimAfterRun(
  { site: { repo, room }, config, reporter }: Job,
  { tree }: Place,
  { record }: Headless | FalseStart,
): Promise<Reclaimed | undefined> {
  if (!repo || !tree) return undefined;
  try {
    const { reclaimTree } = await import("../worktree/reclaim.ts");
    const reclaimed = await reclaimTree({ repo, config, reporter }, tree);
    if (reclaimed.outcome === "returned" && !reclaimed.restorable) forgetLaunch(room, record);
    return reclaimed;
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) reporter.warn(`worktree ${tree.path} kept: ${messageOf(error)}`);
    return undefined;
  }
}

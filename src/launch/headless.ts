// `-p`: one member in the foreground, and the reclaim check after it.
import { type Finished, type Foreground, runInForeground } from "../base/child/foreground.ts";
import type { Program } from "../base/child/program.ts";
import { hasCode, messageOf, RimzError } from "../base/errors.ts";
import type { Reporter } from "../base/reporter.ts";
import { confine } from "../sandbox/confine.ts";
import type { Report } from "../sandbox/supervisor/caller.ts";
import type { Reclaimed } from "../worktree/reclaim.ts";
import { expireHistory } from "./history/expire.ts";
import { forgetLaunch, type LaunchRecord } from "./history/record.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import { matchPrevious, recordLaunch } from "./match-previous.ts";
import { prepareCommand, isolationPathsOf } from "./pane-spec.ts";
import type { Workspace } from "./workspace.ts";

export type Headless = Finished & { handle: string; record: LaunchRecord };

/** Returned, not thrown, because its tree is reclaimed like any other. */
export type StartFailure = { failure: unknown; record: LaunchRecord };

/** Runs the launch's one member in the foreground. It needs no room, and starts none. */
export async function runHeadless(launch: CheckedLaunch, workspace: Workspace): Promise<Headless | StartFailure> {
  const match = matchPrevious(launch, workspace, []);
  const [command] = match.commands;
  if (!command) throw new RimzError("USAGE", "-p needs an agent", "name one, such as claude");
  const { argv, handle } = command;
  const { env, access } = prepareCommand(workspace, command);
  recordLaunch(launch, match);
  await expireHistory(launch.context.room, launch.reporter);
  launch.request.headless?.onStart();

  const { isolation, reporter } = launch;
  const program = { argv, cwd: workspace.cwd, env: { ...env, RIMZ_CHANNEL: workspace.channel, RIMZ_HANDLE: handle } };
  const manner = { terminal: false, daemons: "end", capture: launch.request.headless?.capture } as const;
  const { record } = match;
  try {
    if (isolation.mode === "host") return { ...(await runInForeground(program, manner)), handle, record };
    const confined = confine(isolation, isolationPathsOf(launch, workspace), { argv, terminal: false, ...access });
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
  { context: { repo, room }, config, reporter }: CheckedLaunch,
  { tree }: Workspace,
  { record }: Headless | StartFailure,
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

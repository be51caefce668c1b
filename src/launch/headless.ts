// `-p`, `rimz run`, a task and a swarm's candidate: one member with no pane of its own, and the reclaim check after it.
import { isAgent } from "../agents/resolved-layout.ts";
import type { Finished } from "../base/child/foreground.ts";
import { hasCode, messageOf } from "../base/errors.ts";
import type { Reclaimed } from "../worktree/reclaim.ts";
import { firstLine } from "../worktree/tree/prompt.ts";
import { treeWithId } from "../worktree/tree/trees.ts";
import { checkpointLaunch } from "./checkpoint.ts";
import { expireHistory } from "./history/expire.ts";
import { forgetLaunch, type LaunchRecord } from "./history/record.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import { matchPrevious, recordLaunch } from "./match-previous.ts";
import { prepareCommand } from "./pane-spec.ts";
import type { Headless } from "./request.ts";
import { announceRun } from "./runs.ts";
import type { Workspace } from "./workspace.ts";

export type Ended = Finished & { handle: string; record: LaunchRecord };

/** Returned, not thrown, because its tree is reclaimed like any other. */
export type StartFailure = { failure: unknown; record: LaunchRecord };

/** It needs no room, and starts none. */
export async function runHeadless(launch: CheckedLaunch, workspace: Workspace, headless: Headless) {
  const match = matchPrevious(launch, workspace, []);
  const { record } = match;
  const command = match.commands[0]!;
  const { handle } = command;
  const { env, confined } = prepareCommand(launch, workspace, command);
  if (!launch.request.member) {
    recordLaunch(launch, match);
    await expireHistory(launch.context.room, launch.reporter);
  }
  const program = {
    argv: confined(command.argv, { terminal: false }),
    cwd: workspace.cwd,
    env: { ...env, RIMZ_CHANNEL: workspace.channel, RIMZ_HANDLE: handle },
    confined: launch.isolation.mode !== "host",
  };
  const hasAgent = !launch.request.member || isAgent(launch.request.member) || Boolean(launch.request.prompt);
  using _announced = announceRun({
    root: launch.context.repo?.root ?? launch.context.room,
    tree: workspace.tree?.path ?? null,
    handle,
    channel: workspace.channel,
    isAgent: hasAgent,
    prompt: firstLine(launch.request.prompt),
  });
  const turn = { agent: handle, prompt: launch.request.prompt ?? null };
  if (hasAgent) await checkpointLaunch(launch, workspace, { edge: "start", ...turn });
  const ended = await headless.run(program, workspace.tree).then(
    (finished): Ended => ({ ...finished, handle, record }),
    (failure: unknown): StartFailure => ({ failure, record }),
  );
  // A forced removal holds the tree's lock while it waits for this.
  workspace.release();
  if (hasAgent) await checkpointLaunch(launch, workspace, { edge: "end", ...turn });
  return ended;
}

/** Never throws: the run's exit code is what its caller is waiting for, and a tree that stays costs nothing. */
export async function reclaimAfterRun(
  { context: { repo, room }, config, reporter }: CheckedLaunch,
  { tree }: Workspace,
  { record }: Ended | StartFailure,
): Promise<Reclaimed | undefined> {
  if (!repo || !tree) return undefined;
  try {
    const { reclaimTree } = await import("../worktree/reclaim.ts");
    const reclaimed = await reclaimTree({ repo, config, reporter }, treeWithId(tree.adminDir, tree.marker.id) ?? tree);
    if (reclaimed.outcome === "returned" && !reclaimed.restorable) forgetLaunch(room, record);
    return reclaimed;
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) reporter.warn(`tree ${tree.path} kept: ${messageOf(error)}`);
    return undefined;
  }
}

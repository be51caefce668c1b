import { type Capture, runCaptured } from "../base/child/captured.ts";
import { runSetupStep } from "../base/child/setup-step.ts";
import { readDuration } from "../base/duration.ts";
import { messageOf, RimzError } from "../base/errors.ts";
import type { Config } from "../config/load.ts";
import { callerEnvironment } from "./caller-environment.ts";
import { captureInTree, treeEnvironment } from "./run-command.ts";
import type { Context } from "./tree/context.ts";
import { isStrangers, type Marker } from "./tree/marker.ts";
import type { Tree } from "./tree/trees.ts";

type HookEvent = "created" | "removing" | "removed";

/** All but the `removed` hook run among the tree's files, where `sh setup.sh` would find a stranger's. */
export function hookFor(config: Config, event: HookEvent, marker: Marker): string | undefined {
  return event !== "removed" && isStrangers(marker) ? undefined : config.agents.worktree.hooks[event];
}

/** Runs the user's hook for `event`, if there is one. Returns how it failed, if it did. */
export async function runHook(
  context: Context,
  event: HookEvent,
  tree: Tree,
  branch = tree.marker.branch,
): Promise<(RimzError & { timedOut: boolean }) | undefined> {
  const { repo, config, reporter } = context;
  const script = hookFor(config, event, tree.marker);
  if (!script) return undefined;
  reporter.step(`running the ${event} hook for ${tree.name}`);
  const argv = ["sh", "-c", script];
  const env = { RIMZ_HOOK_EVENT: `worktree.${event}` };
  const run = (capture: Capture) => {
    if (event !== "removed") return captureInTree(context, tree, { argv, env, branch }, capture);
    const outside = { ...callerEnvironment(repo.root), ...treeEnvironment(tree, branch), ...env, PWD: repo.root };
    return runCaptured({ argv, cwd: repo.root, env: outside }, capture);
  };
  const failure = await runSetupStep(readDuration(config.agents.worktree.hooks.timeout) ?? Infinity, run).catch(
    (error: unknown) => ({ timedOut: false, reason: messageOf(error), output: "" }),
  );
  if (!failure) return undefined;
  const message = `worktree.${event} hook failed: ${failure.reason}${failure.output}`;
  const error = new RimzError("HOOK_FAILED", message, `fix agents.worktree.hooks.${event}`);
  return Object.assign(error, { timedOut: failure.timedOut });
}

import { type Capture, runCaptured } from "../base/child/captured.ts";
import { type Failure, runSetupStep } from "../base/child/setup-step.ts";
import { readDuration } from "../base/duration.ts";
import { messageOf } from "../base/errors.ts";
import type { Config } from "../config/load.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import { captureInTree, treeEnvironment } from "./run-command.ts";
import type { Context } from "./tree/context.ts";
import { isStrangers, type Marker } from "./tree/marker.ts";
import type { Tree } from "./tree/trees.ts";

/** The `created` hook runs among the tree's files, where `sh setup.sh` would find a stranger's. */
export function hookFor(config: Config, event: "created" | "removed", marker: Marker): string | undefined {
  return event === "created" && isStrangers(marker) ? undefined : config.agents.worktree.hooks[event];
}

/** Runs the user's hook for `event`, if there is one. Returns how it failed, if it did. */
export async function runHook(
  context: Context,
  event: "created" | "removed",
  tree: Tree,
  branch = tree.marker.branch,
): Promise<Failure | undefined> {
  const { repo, config, reporter } = context;
  const script = hookFor(config, event, tree.marker);
  if (!script) return undefined;
  reporter.step(`running the ${event} hook for ${tree.name}`);
  const argv = ["sh", "-c", script];
  const env = { RIMZ_HOOK_EVENT: `worktree.${event}` };
  const run = (capture: Capture) => {
    if (event === "created") return captureInTree(context, tree, { argv, env, branch }, capture);
    const outside = { ...inheritedEnvironment(), ...treeEnvironment(tree, branch), ...env, PWD: repo.root };
    return runCaptured({ argv, cwd: repo.root, env: outside }, capture);
  };
  return runSetupStep(readDuration(config.agents.worktree.hooks.timeout) ?? Infinity, run).catch((error: unknown) => {
    return { timedOut: false, reason: messageOf(error), output: "" };
  });
}

export function describeHookFailure(event: "created" | "removed", { reason, output }: Failure): string {
  return `worktree.${event} hook failed: ${reason}${output}`;
}

import { readDuration } from "../base/duration.ts";
import { type Failure, supervise } from "../base/supervise.ts";
import { inheritedEnvironment } from "../git/environment.ts";
import type { Context } from "./context.ts";
import type { Tree } from "./trees.ts";

/** What panes and hooks learn about their tree. Pass `branch` where it may have changed since the tree was made. */
export function treeEnvironment({ name, path, marker }: Tree, branch = marker.branch): Record<string, string> {
  return {
    RIMZ_WORKTREE_NAME: name,
    RIMZ_WORKTREE_PATH: path,
    RIMZ_WORKTREE_BRANCH: branch ?? "",
    RIMZ_WORKTREE_REPO_ROOT: marker.repo_root,
    RIMZ_PORT: String(marker.port ?? ""),
  };
}

/** Runs the user's hook for `event`, if there is one. Returns how it failed, if it did. */
export async function runHook(
  { repo, config, reporter }: Context,
  event: "created" | "removed",
  tree: Tree,
  branch = tree.marker.branch,
): Promise<Failure | undefined> {
  const { [event]: command, timeout } = config.agents.worktree.hooks;
  if (!command) return undefined;
  reporter.step(`running the ${event} hook for ${tree.name}`);
  const cwd = event === "created" ? tree.path : repo.root;
  const env = {
    ...inheritedEnvironment(),
    ...treeEnvironment(tree, branch),
    RIMZ_HOOK_EVENT: `worktree.${event}`,
    PWD: cwd,
  };
  return supervise("sh", ["-c", command], { cwd, env, timeoutMs: readDuration(timeout) ?? Infinity });
}

export function describeHookFailure(event: "created" | "removed", { reason, output }: Failure): string {
  return `worktree.${event} hook failed: ${reason}${output}`;
}

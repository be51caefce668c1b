// The checkpoints that the room cannot take: before a prompt that is in an agent's command line, and after a run with no pane.
import { hasCode, messageOf } from "../base/errors.ts";
import type { TurnEdge } from "../worktree/checkpoints/turns.ts";
import { treeWithId } from "../worktree/tree/trees.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import type { Workspace } from "./workspace.ts";

/** The launch goes on with or without one. */
export async function checkpointLaunch(
  { context: { repo }, config, reporter }: CheckedLaunch,
  workspace: Workspace,
  edge: TurnEdge,
): Promise<void> {
  if (!repo || !workspace.tree) return;
  const { name, adminDir, marker } = workspace.tree;
  try {
    const { checkpointTurn } = await import("../worktree/checkpoints/turns.ts");
    const tree = treeWithId(adminDir, marker.id);
    if (tree) await checkpointTurn({ repo, config, reporter }, tree, edge);
  } catch (error) {
    if (!hasCode(error, "NOT_FOUND")) reporter.warn(`${name} got no checkpoint: ${messageOf(error)}`);
  }
}

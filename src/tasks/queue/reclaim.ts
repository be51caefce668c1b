// A task's tree goes through the gate when the task ends, and what it left in ignored files is in a restore record.
import { join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { hasHistory } from "../../worktree/checkpoints/records.ts";
import { reclaimTree } from "../../worktree/reclaim.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { expiryOf, forgetSaved } from "../../worktree/undo/expiry.ts";
import { PARTS } from "../../worktree/undo/records.ts";
import { predates, savedOf, type Task, treeOf } from "./records.ts";

/** Returns the ignored files that went with the tree. */
export async function reclaimTreeOf(context: Context, task: Task): Promise<string[]> {
  const tree = treeOf(context.repo, task);
  if (!tree) return [];
  try {
    const hadHistory = hasHistory(tree);
    const result = await reclaimTree(context, tree);
    if (result.outcome !== "removed") return [];
    // The record of a tree that its user made is not the task's to clear.
    if (predates(tree, task) && result.saved.length === 0) return [];
    task.restoreId = result.restoreId;
    const saved = savedOf(context.repo, task);
    // A busy loop would otherwise leave thousands of restore records that hold nothing.
    const isBlank = saved && result.report.empty && !hadHistory && !entryAt(join(saved.folder, PARTS.objects));
    if (isBlank && expiryOf(context, saved)) await forgetSaved(context, [saved]);
    return result.saved;
  } catch (error) {
    context.reporter.warn(`tree ${tree.name} kept: ${messageOf(error)}`);
    return [];
  }
}

// A task as commands, events and the library show it.
import { shellLine } from "../../base/text.ts";
import type { Repository } from "../../git/repository.ts";
import { announce } from "../../room/client.ts";
import { dashed } from "../../worktree/tree/names.ts";
import { listTrees } from "../../worktree/tree/trees.ts";
import { isUnfinished, logPath, savedOf, type Task, treeOf } from "./records.ts";

/** Long enough for a weekend. */
const SHOWN_WITHOUT_TREE_MS = 3 * 86_400_000;

export type TaskView = ReturnType<typeof viewOf>;

export function viewOf(repo: Repository, task: Task, trees = listTrees(repo)) {
  const { id, assignment, state, tries } = task;
  const tree = treeOf(repo, task, trees);
  const mayRetry = ["failed", "cancelled", "interrupted"].includes(state);
  const isSettled = task.work !== undefined && !tree;
  const saved = isSettled && !task.landedOn ? savedOf(repo, task) : undefined;
  const restore = saved?.record.saved.length ? shellLine(["rimz", "worktree", "restore", saved.id]) : null;
  return {
    id,
    prompt: assignment.prompt,
    agent: assignment.agent,
    tree: tree?.name ?? treeNameOf(task) ?? null,
    /** Null unless its tree stands. */
    path: tree?.path ?? null,
    state,
    tries,
    exitCode: task.exitCode ?? null,
    loop: task.loop ?? null,
    after: task.after ?? null,
    landedOn: task.landedOn ?? null,
    reason: task.reason ?? null,
    next: isSettled ? restore : (task.next ?? (mayRetry ? `rimz task retry ${id}` : null)),
    log: logPath(repo, id),
    addedAt: task.addedAt,
    startedAt: task.startedAt ?? null,
    endedAt: task.endedAt ?? null,
  };
}

export function viewsOf(repo: Repository, tasks: Task[]): TaskView[] {
  const trees = listTrees(repo);
  return tasks.map((task) => viewOf(repo, task, trees));
}

/** Those that are unfinished, whose tree stands, or that have lately ended with nothing to show. */
export function unlandedOf(repo: Repository, tasks: Task[]): TaskView[] {
  const trees = listTrees(repo);
  const isUnlanded = (task: Task) => {
    const { work, endedAt = task.startedAt ?? task.addedAt } = task;
    if (task.landedOn) return false;
    if (isUnfinished(task) || treeOf(repo, task, trees)) return true;
    // Work that was delivered, and whose tree has gone since, has been dealt with.
    return work?.head === work?.baseCommit && Date.now() - Date.parse(endedAt) < SHOWN_WITHOUT_TREE_MS;
  };
  return tasks.filter(isUnlanded).map((task) => viewOf(repo, task, trees));
}

/** Undefined until a slot or a pull request's tree has been chosen. */
export function treeNameOf({ tree, assignment }: Task): string | undefined {
  return tree?.name ?? (assignment.tree.name && dashed(assignment.tree.name));
}

export function announceTask(repo: Repository, task: Task): Promise<void> {
  const { id, state, loop = null, reason = null, exitCode = null } = task;
  return announce(repo.root, { type: `task.${state}`, id, tree: treeNameOf(task) ?? null, loop, reason, exitCode });
}

// Where a turn happens: in the task's tree if it has one, else in a new one, which may start from another task's work.
import { RimzError } from "../../base/errors.ts";
import { headRef } from "../../git/queries.ts";
import type { LaunchRequest } from "../../launch/request.ts";
import { openJudge } from "../../worktree/proof/judge.ts";
import { treeNamed } from "../../worktree/tree/trees.ts";
import { findTask, type Task, treeOf } from "../queue/records.ts";
import type { TaskContext } from "./context.ts";

export async function startingPoint(context: TaskContext): Promise<Pick<LaunchRequest, "root" | "tree" | "fromPr">> {
  const { repo, task } = context;
  const { tree: wished, fromPr } = task.assignment;
  const own = treeOf(repo, task);
  if (own) return { root: own.path };
  const parent = task.after === undefined ? undefined : findTask(context, task.after);
  const standing = wished.name === undefined ? undefined : treeNamed(repo, wished.name)?.marker;
  // The launch refuses any other tree that was not made from the parent's work.
  const isAsWished = standing?.phase === "ready" && (!parent || standing.id === parent.tree?.id);
  const base = isAsWished ? undefined : parent ? await workOf(context, parent) : wished.base;
  return { root: repo.root, tree: { ...wished, base }, fromPr };
}

/** A base that holds what a task has done. A branch, if there is one, since that tells how far its code is trusted. */
async function workOf({ repo }: TaskContext, parent: Task): Promise<string> {
  const { id, work, landedOn } = parent;
  const tree = treeOf(repo, parent);
  if (tree && !landedOn) return (await headRef({ git: tree.git.withoutFiles() })) ?? tree.name;
  if (work && landedOn) return work.target;
  if (work) {
    using judge = await openJudge(repo);
    const landing = await judge.landing({ ...work, baseRefName: work.target, ownRefs: [] });
    if (landing.proof) return landing.proof.target;
  }
  throw new RimzError("NOT_FOUND", `the tree of ${id} is gone, and its work has not landed`, "restore it, and retry");
}

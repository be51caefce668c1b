import { RimzError } from "../../base/errors.ts";
import { namesIn } from "../../base/files.ts";
import { withLock } from "../../base/lock.ts";
import type { Repository } from "../../git/repository.ts";
import { type Context, LOCK_PATIENCE_MS, statePath, treeLockPath } from "../tree/context.ts";
import { reread, type Tree } from "../tree/trees.ts";

/** The ids of the removals that are under way or were killed, each with its tree's name. */
export function begunRemovals(repo: Repository): { id: string; name: string }[] {
  return namesIn(statePath(repo, "removing")).map((id) => ({ id, name: id.replace(/^\d+-/, "") }));
}

/** Held by whatever creates, enters, resets or removes the tree of this name. */
export function withTreeLock<T>(
  context: Context,
  name: string,
  work: () => Promise<T>,
  waitMs = LOCK_PATIENCE_MS,
): Promise<T> {
  const { repo, reporter } = context;
  const onWait = () => reporter.step(`waiting for another rimz that is working on ${name}`);
  return withLock(treeLockPath(repo, name), { what: `tree \`${name}\``, waitMs, onWait }, async () => {
    // The last owner may have been killed while this command waited for it.
    for (const { id } of begunRemovals(repo).filter((removal) => removal.name === name))
      await (await import("./steps.ts")).recoverRemoval(context, id);
    return work();
  });
}

/** Holds the tree's lock, and refuses a slot that has passed to its next user meanwhile. */
export function withSameTree<T>(context: Context, given: Tree, work: (tree: Tree) => Promise<T>): Promise<T> {
  return withTreeLock(context, given.name, () => {
    const tree = reread(given);
    if (tree.marker.id === given.marker.id) return work(tree);
    throw new RimzError(
      "NOT_FOUND",
      `${tree.name} has just gone back to the pool`,
      "`rimz pool status` shows the slots",
    );
  });
}

// What every command does first about work that a killed one left half done. Whatever is still locked is left to its owner.
import { messageOf } from "../base/errors.ts";
import { entryAt, namesIn } from "../base/files.ts";
import { unlessLocked, withLock } from "../base/lock.ts";
import { adminDirsOf } from "../git/repository.ts";
import { hasUncollectedRuns } from "../sandbox/runs.ts";
import { begunRemovals, withTreeLock } from "./remove/tree-lock.ts";
import { type Context, mergeJournalPath, type Reading, statePath, treeLockPath } from "./tree/context.ts";
import { readTree } from "./tree/trees.ts";

/** Takes back what had not reached its point of no return. It changes no branch, and runs no hook. */
export async function recoverToRead(context: Reading): Promise<void> {
  const { repo } = context;
  for (const { id, name } of begunRemovals(repo)) {
    const { putBackInterrupted } = await import("./remove/steps.ts");
    const putBack = () => putBackInterrupted(context, id);
    await attempt(
      context,
      `removal of ${name}`,
      withLock(treeLockPath(repo, name), { what: name, waitMs: 0 }, putBack),
    );
  }
  if (entryAt(mergeJournalPath(repo))) {
    const { takeBackInterrupted, withMergeLock } = await import("./fast-forward/journal.ts");
    await attempt(
      context,
      "merge",
      withMergeLock(context, () => takeBackInterrupted(context), 0),
    );
  }
}

/** Also finishes what had passed it, and collects what confined programs left behind. */
export async function recoverToChange(context: Context): Promise<void> {
  const { repo } = context;
  for (const { name } of begunRemovals(repo))
    await attempt(
      context,
      `removal of ${name}`,
      withTreeLock(context, name, async () => {}, 0),
    );
  if (entryAt(mergeJournalPath(repo))) {
    const { finishInterrupted, withMergeLock } = await import("./fast-forward/journal.ts");
    await attempt(
      context,
      "merge",
      withMergeLock(context, () => finishInterrupted(context), 0),
    );
  }
  for (const name of namesIn(statePath(repo, "creating")).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? [])) {
    const { undoBareRegistration } = await import("./register/register.ts");
    await attempt(
      context,
      `creation of ${name}`,
      withTreeLock(context, name, () => undoBareRegistration(context, name), 0),
    );
  }
  for (const tree of adminDirsOf(repo)
    .filter(hasUncollectedRuns)
    .flatMap((adminDir) => readTree(adminDir) ?? [])) {
    const { collectConfinedWork, inspectIsolation } = await import("./gate/isolation.ts");
    if (!inspectIsolation(tree).running) await collectConfinedWork(context, tree);
  }
}

async function attempt({ reporter }: Reading, what: string, locked: Promise<unknown>): Promise<void> {
  await unlessLocked(locked).catch((error: unknown) =>
    reporter.warn(`the interrupted ${what} could not be recovered: ${messageOf(error)}`),
  );
}

// What every command does first about work that a killed one left half done. Whatever is still locked is left to its owner.
import { messageOf } from "../base/errors.ts";
import { entryAt, namesIn } from "../base/files.ts";
import { unlessLocked, withLock } from "../base/lock.ts";
import { adminDirsOf } from "../git/repository.ts";
import { currentTry } from "../git/try-record.ts";
import { hasUncollectedRuns } from "../sandbox/runs.ts";
import { begunRemovals, withTreeLock } from "./remove/tree-lock.ts";
import { type Context, mergeJournalPath, type Reading, statePath, treeLockPath } from "./tree/context.ts";
import { readTree } from "./tree/trees.ts";

/** Takes back what had not reached its point of no return. */
export async function recoverToRead(context: Reading): Promise<void> {
  for (const { id, name } of begunRemovals(context.repo)) {
    const { putBackInterrupted } = await import("./remove/steps.ts");
    const putBack = () => putBackInterrupted(context, id);
    const lock = treeLockPath(context.repo, name);
    await attempt(context, `removal of ${name}`, withLock(lock, { what: name, waitMs: 0 }, putBack));
  }
  await recoverMerge(context, "takeBackInterrupted");
  await recoverTry(context);
}

/** Also finishes what had passed it, and collects what confined programs left behind. */
export async function recoverToChange(context: Context): Promise<void> {
  const { repo } = context;
  const underLock = (what: string, name: string, work = async () => {}) =>
    attempt(context, `${what} of ${name}`, withTreeLock(context, name, work, 0));
  for (const { name } of begunRemovals(repo)) await underLock("removal", name);
  await recoverMerge(context, "finishInterrupted");
  await recoverTry(context);
  const begun = (kind: string) =>
    namesIn(statePath(repo, kind)).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
  for (const name of begun("renaming")) {
    const { finishInterrupted } = await import("./rename/journal.ts");
    await attempt(context, `rename of ${name}`, finishInterrupted(context, name));
  }
  for (const name of begun("creating")) {
    const { undoBareRegistration } = await import("./register/register.ts");
    await underLock("creation", name, () => undoBareRegistration(context, name));
  }
  for (const adminDir of adminDirsOf(repo).filter(hasUncollectedRuns)) {
    const { collectConfinedWork, inspectIsolation } = await import("./gate/isolation.ts");
    const tree = readTree(adminDir);
    if (tree && !inspectIsolation(tree).running) await collectConfinedWork(context, tree);
  }
}

async function recoverMerge(context: Reading, step: "takeBackInterrupted" | "finishInterrupted"): Promise<void> {
  if (!entryAt(mergeJournalPath(context.repo))) return;
  const journal = await import("./fast-forward/journal.ts");
  const recover = () => journal[step](context);
  await attempt(context, "merge", journal.withMergeLock(context, recover, 0));
}

async function recoverTry(context: Reading): Promise<void> {
  if (currentTry(context.repo)) await attempt(context, "try", (await import("./try.ts")).noticeEndOfTry(context));
}

async function attempt({ reporter }: Reading, what: string, locked: Promise<unknown>): Promise<void> {
  await unlessLocked(locked).catch((error: unknown) =>
    reporter.warn(`the interrupted ${what} could not be recovered: ${messageOf(error)}`),
  );
}

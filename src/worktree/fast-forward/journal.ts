// The two steps of a merge that change a checkout, written down first. Until the destination has moved, a failure or a
// kill takes the merge back, so nothing lands unasked later. After that the work has landed, and the tree follows.
import { linkSync, rmSync } from "node:fs";
import * as v from "valibot";
import { FREE_SOME_SPACE, RimzError, toRimzError } from "../../base/errors.ts";
import { entryAt, isNearlyFull } from "../../base/files.ts";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { withLock } from "../../base/lock.ts";
import { recordFormat } from "../../base/records.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { filesInTheWay, gitFailure } from "../../git/failure.ts";
import { commitOf, headRef, isAncestor, shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { type Context, mergeJournalPath, type Reading, statePath } from "../tree/context.ts";
import { CommitId } from "../tree/marker.ts";
import { clearStaleLocks, type Passage, takeBack } from "./half-written.ts";

/** A checkout, its branch (null when detached) and the commit at which the merge found it. */
const Move = v.object({ checkout: v.string(), ref: v.nullable(v.string()), from: CommitId });
const Journal = v.object({
  name: v.string(),
  destination: Move,
  tree: Move,
  to: CommitId,
  /** For a move that is no fast-forward, and has no tree to follow it. */
  rewrite: v.optional(v.picklist(["update", "undo"])),
});

export type Move = v.InferOutput<typeof Move>;
type Journal = v.InferOutput<typeof Journal>;

export const journalFormat = recordFormat("merge journal", 1, Journal);

export const mergeLockPath = (repo: Repository) => statePath(repo, "locks/merge");

/** Merges take turns, so each rebases onto what the last one landed. Take it before a tree's lock. */
export function withMergeLock<T>({ repo, reporter }: Reading, work: () => Promise<T>, waitMs = 900_000): Promise<T> {
  const onWait = () => reporter.step("waiting for another merge");
  return withLock(mergeLockPath(repo), { what: "merging", waitMs, onWait }, work);
}

export async function moveCheckouts(context: Context, journal: Journal): Promise<void> {
  const { destination, tree, name } = journal;
  // Another merge may have died while this one waited for its turn.
  await finishInterrupted(context);
  for (const move of [destination, tree]) {
    if ((await positionOf(move)) === move.from) continue;
    throw new RimzError("MERGE_CONFLICT", `${move.checkout} moved while ${name} was being rebased`, "try again");
  }
  await holdingInterrupts(async () => {
    journalFormat.write(mergeJournalPath(context.repo), journal);
    await advanceDestination(context, journal);
    await advanceTree(context, journal);
  });
}

/** Returns once no other merge is under way or left half done. */
export function awaitMerges(context: Context): Promise<void> {
  return withMergeLock(context, () => finishInterrupted(context));
}

/** Takes back a merge that was killed before it landed. It needs the merge lock, and changes no branch. */
export async function takeBackInterrupted(context: Reading): Promise<void> {
  const { repo, reporter } = context;
  const journal = journalFormat.read(mergeJournalPath(repo));
  if (!journal) return;
  const { destination, to, name } = journal;
  const passage = passageOf(context, destination, to);
  if (!passage || !(await commitOf(repo, to))) return forget(context);
  await clearStaleLocks(repo, passage, () => noteBegun(context));
  if (journal.rewrite ? (await positionOf(destination)) === to : await isAncestor(repo, to, destination.ref ?? ""))
    return;

  if ((await positionOf(destination)) === destination.from) {
    await takeBack(passage, { hasBegun: hasBegun(context) }).catch((error: unknown) => {
      throw halfWritten(journal, error);
    });
    reporter.warn(
      journal.rewrite
        ? `the interrupted ${journal.rewrite} of ${name} was taken back; run it again`
        : `the interrupted merge of ${name} has not landed, and was taken back; merge it again`,
    );
  }
  forget(context);
}

/** Also brings along the tree of a merge that was killed after it landed. It needs the merge lock. */
export async function finishInterrupted(context: Reading): Promise<void> {
  await takeBackInterrupted(context);
  const journal = journalFormat.read(mergeJournalPath(context.repo));
  if (!journal) return;
  if (journal.rewrite) return forget(context);
  const { destination, tree, to, name } = journal;
  const passage = passageOf(context, tree, to);
  if (passage) await clearStaleLocks(context.repo, passage, () => noteBegun(context));
  if (passage && (await positionOf(tree)) === tree.from) await takeBack(passage, { hasBegun: hasBegun(context) });
  await advanceTree(context, journal);
  context.reporter.warn(`finished the interrupted merge of ${name} into ${shortRef(destination.ref ?? "")}`);
}

async function advanceDestination(context: Reading, journal: Journal): Promise<void> {
  const { destination, to, name } = journal;
  const passage = passageOf(context, destination, to);
  if (!passage) throw new RimzError("NOT_FOUND", `${destination.checkout} is gone`, "merge again");
  const args = ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to];
  const result = await (journal.rewrite
    ? passage.git.run(checkoutOf(destination, to))
    : passage.git.withHooks().run(args));
  if (result.status === 0 || (await positionOf(destination)) === to) return;

  const inTheWay = filesInTheWay(result);
  if (inTheWay) {
    forget(context);
    const hint = "commit, stash or move those files, then try again";
    throw new RimzError("DIRTY", `${destination.checkout} has files in the way: ${inTheWay.join(", ")}`, hint);
  }
  const { code, message, hint } = gitFailure(journal.rewrite ? ["checkout"] : args, result);
  // Git says only that it could not write a file.
  const isFull = isNearlyFull(destination.checkout);
  noteBegun(context);
  await takeBack(passage).catch((error: unknown) => {
    throw halfWritten(journal, error);
  });
  forget(context);
  throw new RimzError(
    code,
    `${journal.rewrite ? "" : `${name} has not landed, and `}nothing was changed: ${message}`,
    isFull ? FREE_SOME_SPACE : hint,
  );
}

async function advanceTree(context: Reading, { tree, to, name }: Journal): Promise<void> {
  const passage = passageOf(context, tree, to);
  if (passage && tree.from !== to && (await positionOf(tree)) === tree.from) {
    const result = await passage.git.run(checkoutOf(tree, to));
    if (result.status !== 0) {
      context.reporter.warn(`the work has landed, but ${name} stays on its old commits: ${result.stderr}`);
      if (!filesInTheWay(result) && (await positionOf(tree)) === tree.from) await takeBack(passage).catch(() => {});
    }
  }
  forget(context);
}

function checkoutOf({ ref }: Move, to: string): string[] {
  const onto = ref ? ["-B", shortRef(ref)] : ["--detach"];
  return ["checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", ...onto, to, "--"];
}

function passageOf({ repo }: Reading, move: Move, to: string): Passage | undefined {
  const git = CheckoutGit.at(move.checkout);
  return git && { ...move, git, to, sinceMs: entryAt(mergeJournalPath(repo))?.mtimeMs ?? Date.now() };
}

/** The checkout's commit, or undefined if it is gone or no longer on the branch. */
async function positionOf({ checkout, ref }: Move): Promise<string | undefined> {
  const git = CheckoutGit.at(checkout);
  return git && (await headRef({ git })) === ref ? commitOf({ git }, "HEAD") : undefined;
}

function halfWritten({ name, destination }: Journal, cause: unknown): RimzError {
  const { code, message, hint } = toRimzError(cause);
  return new RimzError(
    code,
    `${name} has not landed, and its unfinished merge has left ${destination.checkout} half-written: ${message}`,
    `${isNearlyFull(destination.checkout) ? FREE_SOME_SPACE : hint}; \`rimz worktree list\` then puts the files back`,
  );
}

const begunPath = ({ repo }: Reading) => statePath(repo, "merge.begun");
const hasBegun = (context: Reading) => entryAt(begunPath(context)) !== undefined;

/** That git set to work on a checkout. A hard link, since the disk may be full. */
function noteBegun(context: Reading): void {
  try {
    linkSync(mergeJournalPath(context.repo), begunPath(context));
  } catch {
    // Without it, only files that git has evidently written are taken back later.
  }
}

function forget(context: Reading): void {
  const { repo } = context;
  rmSync(begunPath(context), { force: true });
  rmSync(mergeJournalPath(repo), { force: true });
}

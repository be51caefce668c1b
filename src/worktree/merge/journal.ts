// The two steps of a merge that change a checkout, written down first so that the next command can finish them.
// The destination goes first: once it has moved, the work has landed, whatever becomes of the tree.
import { rmSync } from "node:fs";
import * as v from "valibot";
import { hasCode, messageOf, RimzError } from "../../base/errors.ts";
import { withLock } from "../../base/lock.ts";
import { recordFormat } from "../../base/records.ts";
import { commitOf, shortRef } from "../../git/queries.ts";
import { askGit, gitFailure, runGit } from "../../git/run.ts";
import { type Context, statePath } from "../context.ts";
import { CommitId } from "../marker.ts";
import { gitDirOf } from "../trees.ts";
import { uncommittedIn } from "./destination.ts";
import { awaitStrayGit, clearHalfWritten } from "./wreckage.ts";

/** A checkout, its branch (null when detached) and the commit at which the merge found it. */
const Move = v.object({ checkout: v.string(), ref: v.nullable(v.string()), from: CommitId });
const Journal = v.object({ name: v.string(), destination: Move, tree: Move, to: CommitId });

export type Move = v.InferOutput<typeof Move>;
type Journal = v.InferOutput<typeof Journal>;

export const journalFormat = recordFormat("merge journal", 1, Journal);

const journalPath = ({ repo }: Context) => statePath(repo, "merge.json");

/** Merges take turns, so each rebases onto what the last one landed. Take it before a tree's lock. */
export function withMergeLock<T>({ repo, reporter }: Context, work: () => Promise<T>, waitMs = 900_000): Promise<T> {
  const onWait = () => reporter.step("waiting for another merge");
  return withLock(statePath(repo, "locks/merge"), { what: "merging", waitMs, onWait }, work);
}

export async function land(context: Context, journal: Journal): Promise<void> {
  const { destination, tree, name } = journal;
  // Another merge may have died while this one waited for its turn.
  await finishInterrupted(context);
  for (const move of [destination, tree]) {
    if ((await positionOf(move)) === move.from) continue;
    throw new RimzError("MERGE_CONFLICT", `${move.checkout} moved while ${name} was being rebased`, "merge again");
  }
  journalFormat.write(journalPath(context), journal);
  await advanceDestination(context, journal);
  await advanceTree(context, journal);
}

/** Finishes a merge that was killed while it changed a checkout. Unless it is to `wait`, a failure only warns. */
export async function recoverMerge(context: Context, { wait = false } = {}): Promise<void> {
  try {
    await withMergeLock(context, () => finishInterrupted(context), wait ? undefined : 0);
  } catch (error) {
    if (wait) throw error;
    if (!hasCode(error, "LOCK_HELD")) context.reporter.warn(`an interrupted merge is unfinished: ${messageOf(error)}`);
  }
}

async function finishInterrupted(context: Context): Promise<void> {
  const journal = journalFormat.read(journalPath(context));
  if (!journal) return;
  const { destination, tree, to, name } = journal;
  const isPending = async (move: Move) => {
    await awaitStrayGit(move);
    return (await positionOf(move)) === move.from;
  };

  if (!(await commitOf(context.repo, to))) return forget(context);
  if (await isPending(destination)) {
    if ((await uncommittedIn(destination.checkout)).length === 0) return forget(context);
    await clearHalfWritten(destination, to);
    await advanceDestination(context, journal);
  }
  const landed = await runGit(context.repo.root, ["merge-base", "--is-ancestor", to, destination.ref ?? ""]);
  if (landed.status !== 0) return forget(context);
  if (await isPending(tree)) await clearHalfWritten(tree, to);
  await advanceTree(context, journal);
  context.reporter.warn(`finished the interrupted merge of ${name} into ${shortRef(destination.ref ?? "")}`);
}

async function advanceDestination(context: Context, { destination, to }: Journal): Promise<void> {
  const args = ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", to];
  const result = await runGit(destination.checkout, args);
  if (result.status === 0) return;
  // A full disk can leave it half done, and then the journal is still needed.
  if ((await uncommittedIn(destination.checkout)).length === 0) forget(context);
  if (!result.stderr.includes("would be overwritten")) throw gitFailure(args, result);
  const hint = "move those files out of the way, then merge again";
  throw new RimzError("DIRTY", `${destination.checkout} has files in the way: ${filesIn(result.stderr)}`, hint);
}

async function advanceTree(context: Context, { tree, to, name }: Journal): Promise<void> {
  if (tree.from !== to && (await positionOf(tree)) === tree.from) {
    const onto = tree.ref ? ["-B", shortRef(tree.ref)] : ["--detach"];
    const args = ["checkout", "--quiet", "--no-overwrite-ignore", "--no-recurse-submodules", ...onto, to, "--"];
    const { status, stderr } = await runGit(tree.checkout, args, { config: { "core.hooksPath": "/dev/null" } });
    if (status !== 0) context.reporter.warn(`the work has landed, but ${name} stays on its old commits: ${stderr}`);
  }
  forget(context);
}

/** The checkout's commit, or undefined if it is gone or no longer on the branch. */
async function positionOf({ checkout, ref }: Move): Promise<string | undefined> {
  if (!gitDirOf(checkout)) return undefined;
  const current = await askGit(checkout, ["symbolic-ref", "--quiet", "HEAD"]);
  return (current ?? null) === ref ? commitOf({ root: checkout }, "HEAD") : undefined;
}

function filesIn(complaint: string): string {
  return (complaint.match(/(?<=^\t).*/gm) ?? []).join(", ");
}

function forget(context: Context): void {
  rmSync(journalPath(context), { force: true });
}

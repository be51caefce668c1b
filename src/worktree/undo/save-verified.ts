// The one step before any of a tree's files are destroyed: list them, look at the tree again, save it, and verify that
// nothing was written meanwhile. Only its result lets `deleteSaved` delete anything.

import type { Stats } from "node:fs";
import { relative } from "node:path";
import { namesIn } from "../../base/files.ts";
import { throwIfInterrupted } from "../../base/interrupts.ts";
import { commitOf, currentBranch } from "../../git/queries.ts";
import { type RawPath, toRaw, toText } from "../../git/raw-paths.ts";
import type { Assessment } from "../gate/assess.ts";
import { examineContents } from "../gate/contents.ts";
import type { Inventory } from "../gate/inventory.ts";
import { beingWritten, inUse, type Keep, unknown } from "../gate/reasons.ts";
import type { Context } from "../tree/context.ts";
import { holdersOf, scanOccupancy } from "../tree/holders.ts";
import type { Tree } from "../tree/trees.ts";
import type { Deletable } from "./delete-saved.ts";
import { FileListing } from "./file-listing.ts";
import { type Saved, writeRecord } from "./records.ts";
import { NOT_SAVED, saveTree } from "./save.ts";

export interface Verified {
  saved: Saved;
  deletable: Deletable;
  /** What the tree held when it was saved, which may be more than when it was assessed. */
  inventory: Inventory | undefined;
  /** What deleting all of it frees, which leaves out what the record now holds. */
  bytes: number;
}

/** A writer that force does not stop may pause long enough for one of these. */
const ATTEMPTS = 3;

/**
 * `tree` is where the assessed tree's files are now. Returns the reasons to keep it instead, if there are new ones.
 * Force overrides them all but one: what cannot be saved is never deleted.
 */
export async function saveVerified(
  context: Context,
  begun: Saved,
  assessment: Assessment<Tree>,
  { tree, force }: { tree: Tree; force: boolean },
): Promise<Verified | { keeps: Keep[] }> {
  for (let attempt = 1; ; attempt++) {
    const files = new FileListing(tree.path, [], () => context.reporter.step(`saving ${tree.name}`));
    // Git touches a shared index whenever it reads one.
    const sharedIndexes = namesIn(tree.adminDir).filter((name) => name.startsWith("sharedindex."));
    const admin = new FileListing(tree.adminDir, [...NOT_SAVED, ...sharedIndexes]);
    const { inventory, keeps, ...position } = await lookAgain(context, assessment, tree, files);
    if (keeps.length > 0 && !force) return { keeps };

    // Tar fails on a file that changes under it, so a failure counts only if nothing did.
    const [saving] = await Promise.allSettled([
      saveTree(context, { ...begun, record: { ...begun.record, ...position } }, tree, inventory),
    ]);
    throwIfInterrupted();
    const occupancy = scanOccupancy(assessment.callers);
    const holders = holdersOf(tree, occupancy);
    if (holders.length > 0 && !force) return { keeps: inUse(holders) };

    const regenerable = files.withoutRepositories(inventory?.regenerable ?? []);
    const written = files.changesSince(regenerable);
    if (written.length + admin.changesSince().length > 0) {
      if (attempt < ATTEMPTS && (force || written.length === 0)) continue;
      return { keeps: beingWritten(written.map(toText), holders) };
    }
    if (saving.status === "rejected") throw saving.reason;

    writeRecord(saving.value);
    // What is written to a file after it was deleted goes nowhere, without a word to the writer.
    const open = new Set(occupancy.uses.map(({ path }) => toRaw(relative(tree.path, path))));
    const isSaved = (path: RawPath, entry: Stats) => files.isUnchanged(path, entry) && !open.has(path);
    return {
      saved: saving.value,
      deletable: { root: tree.path, isSaved, regenerable },
      inventory,
      bytes: bytesFreed(inventory, files),
    };
  }
}

export function bytesFreed(inventory: Inventory | undefined, files: FileListing): number {
  if (!inventory) return 0;
  const { edited, untracked, precious } = inventory;
  const kept = [...edited, ...untracked, ...precious, ...files.repositories].map((path) => path.replace(/\/$/, ""));
  return files.bytes() - files.bytes(kept);
}

/** Looks for whatever has happened since the assessment, and into repositories at any depth. */
async function lookAgain(context: Context, assessed: Assessment<Tree>, tree: Tree, { repositories }: FileListing) {
  const { report, distrustNested } = assessed;
  const place = { git: tree.git.withoutFiles() };
  const [{ inventory, keeps }, head = null, branch] = await Promise.all([
    examineContents(context, tree, { condition: report.condition, distrustNested, repositories }),
    commitOf(place, "HEAD"),
    currentBranch(place).catch(() => report.branch),
  ]);
  return {
    head,
    branch,
    inventory,
    keeps: [
      ...keeps.map((keep) => ({ ...keep, fix: keep.fix.replace(tree.path, () => assessed.tree.path) })),
      ...(head === report.head ? [] : unknown("got a new commit after it was checked", "try again")),
    ],
  };
}

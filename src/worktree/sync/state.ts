// Whether a tree's dependencies match its lockfiles. It starts no program.
import { join } from "node:path";
import * as v from "valibot";
import { deleteFile, entryAt } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Config } from "../../config/load.ts";
import type { ListedTree } from "../tree/trees.ts";
import { hashOf, type Lock, locksIn } from "./detect.ts";

export type DependencyState = "fresh" | "stale";

type TreePaths = Pick<ListedTree, "path" | "adminDir">;

/** By lockfile: its hash at the last install, and the folder that the install left. */
const Installs = v.record(v.string(), v.object({ sha256: v.string(), output: v.nullable(v.string()) }));

export const syncFormat = recordFormat("dependency record", 1, v.object({ installs: Installs }));

/** Null if sync is off, or has nothing to look after in this tree. */
export function dependencyState(config: Config, tree: TreePaths): DependencyState | null {
  if (!config.agents.worktree.sync) return null;
  try {
    const locks = ownLocks(tree);
    return locks.length === 0 ? null : staleLocks(tree, locks).length > 0 ? "stale" : "fresh";
  } catch {
    return "stale";
  }
}

export function staleLocks(tree: TreePaths, locks = ownLocks(tree)): Lock[] {
  const installs = readInstalls(tree);
  return locks.filter((lock) => {
    const install = installs[lock.file];
    return install?.sha256 !== hashOf(lock) || (install.output !== null && !entryAt(join(tree.path, install.output)));
  });
}

/** An install that is cut short must not leave an older one's record standing. */
export function forgetInstall(tree: TreePaths, { file }: Lock): void {
  const { [file]: forgotten, ...installs } = readInstalls(tree);
  if (forgotten) syncFormat.write(recordPath(tree), { installs });
}

export function forgetInstalls(tree: TreePaths): void {
  deleteFile(recordPath(tree));
}

export function recordInstall(tree: TreePaths, lock: Lock): void {
  const { output } = lock.manager;
  const install = { sha256: hashOf(lock), output: output && entryAt(join(tree.path, output)) ? output : null };
  syncFormat.write(recordPath(tree), { installs: { ...readInstalls(tree), [lock.file]: install } }, { durable: false });
}

/** A linked folder is shared with other trees, and an install would empty it under them. */
function ownLocks({ path }: TreePaths): Lock[] {
  return locksIn(path).filter(({ manager: { output } }) => !output || !entryAt(join(path, output))?.isSymbolicLink());
}

function readInstalls(tree: TreePaths): v.InferOutput<typeof Installs> {
  return syncFormat.read(recordPath(tree))?.installs ?? {};
}

function recordPath({ adminDir }: TreePaths): string {
  return join(adminDir, "rimz-dependencies.json");
}

import { entryAt } from "../../base/files.ts";
import { hasBeenConfined, stateFolder, type TreePaths, withIsolationLock } from "../paths.ts";
import { createPrivateRepository } from "../repository/create.ts";
import { syncStatePath } from "../repository/sync-state.ts";
import { erase } from "../state-folder.ts";

const hasHadRun = ({ adminDir }: TreePaths) => entryAt(syncStatePath(adminDir)) !== undefined;

/** Does nothing in a tree where a confined program has run before. Needs the isolation lock. */
export async function prepareFirstRun(tree: TreePaths): Promise<void> {
  if (hasHadRun(tree)) return;
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  if (!hasBeenConfined(tree.adminDir)) await erase(stateFolder(tree.adminDir));
  await createPrivateRepository(tree);
}

/** For a launcher to call while the supervisor is still starting up, which repeats and reports whatever fails here. */
export async function giveHeadStart(tree: TreePaths): Promise<void> {
  if (hasHadRun(tree)) return;
  // No waiting: whoever holds the lock is a supervisor that has got there first.
  await withIsolationLock(tree.adminDir, () => prepareFirstRun(tree), 0).catch(() => {});
}

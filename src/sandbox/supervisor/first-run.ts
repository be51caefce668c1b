import { entryAt } from "../../base/files.ts";
import { hasBeenConfined, stateFolder, type TreePaths } from "../paths.ts";
import { createPrivateRepository } from "../repository/create.ts";
import { syncStatePath } from "../repository/sync-state.ts";
import { erase } from "../state-folder.ts";

/** Does nothing in a tree where a confined program has run before. Needs the isolation lock. */
export async function prepareFirstRun(tree: TreePaths): Promise<void> {
  if (entryAt(syncStatePath(tree.adminDir))) return;
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  if (!hasBeenConfined(tree.adminDir)) await erase(stateFolder(tree.adminDir));
  await createPrivateRepository(tree);
}

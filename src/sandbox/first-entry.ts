import { entryAt } from "../base/files.ts";
import { agreementPath } from "./repository/agreement.ts";
import { createPrivateRepository } from "./repository/create.ts";
import { hasBeenConfined, stateFolder, type TreeSite, withIsolationLock } from "./site.ts";
import { erase } from "./state.ts";

const hasBeenEntered = ({ adminDir }: TreeSite) => entryAt(agreementPath(adminDir)) !== undefined;

/** Does nothing in a tree that has been entered before. Needs the isolation lock. */
export async function prepareFirstEntry(site: TreeSite): Promise<void> {
  if (hasBeenEntered(site)) return;
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  if (!hasBeenConfined(site.adminDir)) await erase(stateFolder(site.adminDir));
  await createPrivateRepository(site);
}

/** For a launcher to call while the supervisor is still starting up, which repeats and reports whatever fails here. */
export async function giveHeadStart(site: TreeSite): Promise<void> {
  if (hasBeenEntered(site)) return;
  // No waiting: whoever holds the lock is a supervisor that has got there first.
  await withIsolationLock(site.adminDir, () => prepareFirstEntry(site), 0).catch(() => {});
}

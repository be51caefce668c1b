import { entryAt } from "../base/files.ts";
import { agreementPath } from "./repository/agreement.ts";
import { createPrivateRepository } from "./repository/create.ts";
import { stateFolder, type TreeSite, withIsolationLock } from "./site.ts";
import { erase } from "./state.ts";

/** Does nothing in a tree that has been entered before. Needs the isolation lock. */
export async function prepareFirstEntry(site: TreeSite): Promise<void> {
  if (entryAt(agreementPath(site.adminDir))) return;
  // An earlier tree at this path, removed behind rimz's back, may have left its homes.
  await erase(stateFolder(site.adminDir));
  await createPrivateRepository(site);
}

/** For a launcher to call while the supervisor is still starting up, which repeats and reports whatever fails here. */
export function giveHeadStart(site: TreeSite): Promise<void> {
  return withIsolationLock(site.adminDir, () => prepareFirstEntry(site)).catch(() => {});
}

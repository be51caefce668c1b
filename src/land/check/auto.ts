// `check.auto`, as the room's worker runs it: one check for each job, so that a user's own never waits behind many.
import { dirname, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import type { AutoCheck } from "../../room/trees/git-worker.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { panesIn, panesOf, whoIsBusy } from "../panes.ts";
import { finalDestination, findRoutes, ordinaryTrees, refuseFor, stackOf } from "../route.ts";
import { checkStatuses } from "./results.ts";
import { checkRoutes } from "./trees.ts";

/** Checks the oldest tree whose result is missing or stale. It looks at those with a pane, and those checked before. */
export async function checkNextDue(context: Context, tried: string[]): Promise<AutoCheck> {
  const { repo, config } = context;
  if (!config.check.auto || !config.check.command) return { checked: null, gitFolders: [] };
  const panes = await panesOf(context);
  const trees = ordinaryTrees(repo).filter((tree) => !tried.includes(tree.name));
  const found = await findRoutes(context, trees, { askForge: "never", mayFetch: false });
  const routes = found.flatMap((route) => ("error" in route ? [] : route));
  const statuses = await checkStatuses(context, routes);
  const due = routes.find((route, index) => {
    const status = statuses[index];
    if (route.proof || whoIsBusy(route.tree, panes) || refuseFor(route, ["operation", "unknown", "incomplete"]))
      return false;
    if (stackOf(route).some(({ tree }) => tree.marker.untrusted)) return false;
    return status ? status.stale : panesIn(route.tree, panes).length > 0;
  });
  if (due) await checkRoutes(context, [due]);
  const folders = routes.map((route) => dirname(finalDestination(route).ref));
  const gitFolders = [...new Set(["refs/heads", "reftable", ...folders])].map((name) => join(repo.commonDir, name));
  return { checked: due?.tree.name ?? null, gitFolders: gitFolders.filter(entryAt) };
}

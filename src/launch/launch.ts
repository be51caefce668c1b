// The main job, top to bottom: spec -> cells -> tree -> panes -> reclaim.
import { loadCatalog } from "../agents/catalog.ts";
import { requireInstalled } from "../agents/programs.ts";
import { makeHomePrivate } from "../base/paths.ts";
import type { Reporter } from "../base/reporter.ts";
import type { Config } from "../config/load.ts";
import { chooseIsolation } from "../sandbox/choice.ts";
import { prepareIsolation } from "../sandbox/preflight.ts";
import type { Reclaimed } from "../worktree/reclaim.ts";
import { type FalseStart, type Headless, reclaimAfterRun, runHeadless } from "./headless.ts";
import { type Opened, openPanes } from "./panes.ts";
import { enterPlace, type Place } from "./place.ts";
import type { Plan } from "./plan.ts";
import { castFor, type LaunchRequest } from "./request.ts";
import { confirmRepository, findSite, openIfRepository, requireResumable, withPullRequest } from "./site.ts";

export type Outcome =
  | { type: "declined" }
  | ({ type: "planned" } & Plan)
  /** The caller closes `room`, after attaching to it if it wishes. */
  | ({ type: "opened"; place: Place } & Opened)
  | ({ type: "finished"; place: Place; reclaimed: Reclaimed | undefined } & Headless);

export async function launch(asked: LaunchRequest, config: Config, reporter: Reporter): Promise<Outcome> {
  const settings = config.isolation;

  // Cells. Whatever can be refused is refused before a tree exists.
  const catalog = await loadCatalog(config, reporter);
  const cast = castFor(catalog, asked);
  const context = await openIfRepository(asked, config, reporter);
  const request = await withPullRequest(asked, context);
  const site = await findSite(request, context?.repo);
  const choice = chooseIsolation(request.isolation, settings, site.adminDir);
  // A container's programs come from its image.
  if (choice.mode !== "docker") for (const { name, program } of cast.members) requireInstalled(catalog, name, program);
  if (request.resume) requireResumable(site, request, cast, reporter);
  if (!(await confirmRepository(site, request, reporter))) return { type: "declined" };
  const inTree = Boolean(request.tree ?? site.tree);
  const isolation = await prepareIsolation(choice, { settings, reporter, inTree, dryRun: request.dryRun });

  const job = { request, cast, site, isolation, config, reporter };
  if (request.dryRun) {
    const { planLaunch } = await import("./plan.ts");
    return { type: "planned", ...(await planLaunch(job)) };
  }

  makeHomePrivate();

  // The tree, held by this process until its panes hold it.
  const place = await enterPlace(job);
  if (!place) return { type: "declined" };

  // Panes. The room makes the reclaim check when the last of them closes.
  let finished: Headless | FalseStart;
  try {
    if (!request.headless) return { type: "opened", place, ...(await openPanes(job, place)) };
    finished = await runHeadless(job, place);
  } finally {
    place.release();
  }

  // Reclaim, unless the tree is only where the caller happens to stand.
  const reclaimed = request.tree && (await reclaimAfterRun(job, place, finished));
  if ("failure" in finished) throw finished.failure;
  return { type: "finished", place, reclaimed, ...finished };
}

// The main job, top to bottom: request -> layout -> workspace -> panes -> reclaim.
import { loadCatalog } from "../agents/catalog.ts";
import { requireInstalled } from "../agents/programs.ts";
import { makeHomePrivate } from "../base/paths.ts";
import { type Reporter, silent } from "../base/reporter.ts";
import { chooseIsolation } from "../sandbox/choice.ts";
import { prepareIsolation } from "../sandbox/preflight.ts";
import type { Reclaimed } from "../worktree/reclaim.ts";
import { keepPrompt } from "../worktree/tree/prompt.ts";
import type { LaunchPreview } from "./dry-run/preview-launch.ts";
import { type Ended, reclaimAfterRun, runHeadless } from "./headless.ts";
import { followRenames } from "./history/renames.ts";
import {
  type CheckedLaunch,
  confirmRepository,
  findLaunchContext,
  openIfRepository,
  withPullRequest,
} from "./launch-context.ts";
import { type Opened, openPanes } from "./open-panes.ts";
import { checkedLayout, type LaunchRequest } from "./request.ts";
import { requireResumable } from "./resume/find.ts";
import { confirmStrangersSettings } from "./strangers-settings.ts";
import { enterWorkspace, type Workspace } from "./workspace.ts";

export type Outcome =
  | { type: "declined" }
  | ({ type: "previewed" } & LaunchPreview)
  /** The caller closes `room`, after attaching to it if it wishes. */
  | ({ type: "opened"; workspace: Workspace } & Opened)
  | ({ type: "finished"; workspace: Workspace; reclaimed: Reclaimed | undefined } & Ended);

export async function launch(asked: LaunchRequest, reporter: Reporter): Promise<Outcome> {
  // The layout. Whatever can be refused is refused before a tree exists.
  const checked = await checkLaunch(asked, reporter);
  if (!checked) return { type: "declined" };
  const { request } = checked;
  if (request.dryRun) {
    const { previewLaunch } = await import("./dry-run/preview-launch.ts");
    return { type: "previewed", ...(await previewLaunch(checked)) };
  }

  makeHomePrivate();

  // The workspace. Its tree is held by this process until its panes hold it.
  const workspace = await enterWorkspace(checked);
  if (!workspace) return { type: "declined" };
  await confirmStrangersSettings(checked, workspace).catch((error: unknown) => {
    workspace.release();
    throw error;
  });
  if (workspace.tree) keepPrompt(workspace.tree, request.prompt, reporter);

  // Panes. The room makes the reclaim check when the last of them closes.
  const { headless } = request;
  if (!headless)
    return { type: "opened", workspace, ...(await openPanes(checked, workspace).finally(workspace.release)) };
  const finished = await runHeadless(checked, workspace, headless).finally(workspace.release);

  // Reclaim, unless the tree is only where the caller happens to stand.
  const reclaimed =
    request.tree && !headless.keepsTree ? await reclaimAfterRun(checked, workspace, finished) : undefined;
  if ("failure" in finished) throw finished.failure;
  return { type: "finished", workspace, reclaimed, ...finished };
}

/** Undefined if the user declines. It asks no room, and makes no tree. */
export async function checkLaunch(asked: LaunchRequest, reporter: Reporter): Promise<CheckedLaunch | undefined> {
  const { repo, config } = await openIfRepository(asked, reporter);
  const settings = config.isolation;

  const catalog = await loadCatalog(config, reporter);
  const resolved = checkedLayout(catalog, asked);
  const request = await withPullRequest(asked, repo && { repo, config, reporter });
  const context = await findLaunchContext(request, repo);
  if (context.tree?.marker.renamed) followRenames(context.room, silent);
  const choice = chooseIsolation(request.isolation, settings, context.adminDir);
  // A container's programs come from its image.
  if (choice.mode !== "docker")
    for (const { name, program } of resolved.members) requireInstalled(catalog, name, program);
  if (request.resume) requireResumable(context, request, resolved, reporter);
  if (!(await confirmRepository(context, request, reporter))) return undefined;
  const inTree = Boolean(request.tree ?? context.tree);
  const isolation = await prepareIsolation(choice, { settings, reporter, inTree, dryRun: request.dryRun });
  return { request, resolved, context, isolation, config, reporter };
}

// What a launch that opened panes reports, as text and as data.
import { shortPath } from "../../base/paths.ts";
import { plural, shellLine } from "../../base/text.ts";
import type { LaunchPreview } from "../../launch/dry-run/preview-launch.ts";
import type { Outcome } from "../../launch/launch.ts";
import type { Workspace } from "../../launch/workspace.ts";
import { enclosingRoom } from "../../room/client.ts";
import { readSeeds } from "../../worktree/seed/apply.ts";
import { receipt, type Result } from "../output.ts";
import { branchLine, noteLines, previewText, seededLine } from "../worktree/receipts.ts";

export type OpenedLaunch = Outcome & { type: "opened"; spec: string; verb: "launched" | "resumed" };

export function openedData({ workspace, panes, message }: OpenedLaunch) {
  return {
    channel: workspace.channel,
    cwd: workspace.cwd,
    worktree: treeData(workspace),
    panes,
    message: message ?? null,
  };
}

export function openedReceipt(opened: OpenedLaunch): string {
  const { workspace, panes } = opened;
  const { base, seeded, linked } = creationOf(workspace);
  const handles = (wanted: boolean) =>
    panes
      .filter((pane) => pane.opened === wanted)
      .map(({ handle }) => `@${handle}`)
      .join(" ");
  return receipt(headline(opened), [
    ["path", shortPath(workspace.cwd)],
    ["branch", workspace.treeSpec && branchLine(workspace.treeSpec.branch ?? null, base)],
    ["seeded", seededLine(seeded, workspace.tree?.marker)],
    ["linked", linked > 0 && `${plural(linked, "path")} from .worktreelink`],
    ["opened", handles(true)],
    ["running", handles(false)],
    ["prompt", promptLine(opened)],
    ...noteLines(workspace.notes ?? []),
    ["next", !enclosingRoom() && "rimz attach"],
  ]);
}

export function headline({ spec, verb, workspace, panes }: OpenedLaunch): string {
  return panes.every(({ opened }) => opened)
    ? `${verb} ${spec} on #${workspace.channel}`
    : `${spec} is already running on #${workspace.channel}`;
}

export function promptLine({ message }: OpenedLaunch): string | undefined {
  return message && `message ${message.id} to @${message.handle}, ${message.state}`;
}

export function treeData(workspace: Workspace) {
  const { tree, treeSpec, created } = workspace;
  if (!tree) return null;
  return { name: tree.name, path: tree.path, branch: treeSpec?.branch ?? null, created, ...creationOf(workspace) };
}

/** What this launch brought into being. A tree that was there already got nothing from it. */
function creationOf({ tree, created }: Workspace) {
  if (!tree || !created) return { base: null, seeded: 0, linked: 0 };
  const { base_branch: ref, base_ref: commit } = tree.marker;
  const { copies, links } = readSeeds(tree);
  return { base: { ref: ref ?? "HEAD", commit }, seeded: copies.length, linked: links.length };
}

export function showPreview({ channel, cwd, worktree, isolation, panes }: LaunchPreview): Result {
  const launching = receipt(`would launch on #${channel} (dry run)`, [
    ["path", shortPath(cwd)],
    ...isolation.map((line): [string, string] => [line.replace(/: .*/, ""), line.replace(/.*?: /, "")]),
    ...panes.map(({ handle, argv, running }): [string, string] => [
      `@${handle}`,
      running ? "already running" : shellLine(argv),
    ]),
  ]);
  return {
    data: {
      dryRun: true,
      channel,
      cwd,
      worktree: worktree ? { ...worktree, tree: undefined } : null,
      isolation,
      panes,
    },
    text: worktree ? `${previewText(worktree)}\n${launching}` : launching,
  };
}

// The lines that commands print about trees.
import { shortPath } from "../../base/paths.ts";
import { plural, printable, shellLine, someOf } from "../../base/text.ts";
import type { Preview } from "../../worktree/create/preview.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import type { Reclaimed, SweptTree } from "../../worktree/reclaim.ts";
import { INCLUDE_FILE, INCLUDE_FLAG } from "../../worktree/seed/manifest.ts";
import type { Marker } from "../../worktree/tree/marker.ts";
import { withRoot } from "../advice.ts";
import { paint, receipt } from "../output.ts";

export function stateOf(report: TreeReport): string {
  const notes = report.keepReasons.filter((reason) => !["in-use", "unlanded", "unknown"].includes(reason));
  const state = report.empty && report.state === "landed" ? "empty" : report.state;
  return [state, ...(report.condition === "intact" ? [] : [report.condition]), ...notes].join(" · ");
}

export function stateColour({ state, removable }: TreeReport): (text: string) => string {
  if (removable) return paint.green;
  return state === "unknown" ? paint.red : paint.yellow;
}

export function branchLine(branch: string | null, base: { ref: string; commit: string } | null): string {
  return `${branch ?? "detached"}${base ? `, from ${base.ref} at ${base.commit.slice(0, 7)}` : ""}`;
}

export function seededLine(count: number, marker: Marker | undefined): string | false {
  return count > 0 && `${plural(count, "file")} from ${marker?.include ? INCLUDE_FLAG : INCLUDE_FILE}`;
}

export const noteLines = (notes: string[]) => notes.map((note): [string, string] => ["note", note]);

export const fileList = (paths: string[]) => someOf(paths, 8);

type Aftermath = Pick<SweptTree, "name" | "branchFate" | "saved" | "unsaved" | "teardown" | "restorable">;

/** What the user should know beyond the fact that the tree is gone or reset. */
export function aftermath(
  { name, branchFate: branch, saved = [], unsaved = [], teardown, restorable }: Aftermath,
  { force = false } = {},
): string[] {
  const notes = [
    branch?.outcome === "kept" && branch.reason && `branch kept: ${branch.reason}`,
    (branch?.outcome === "forced" || (force && branch?.outcome === "deleted")) &&
      `branch deleted; to get it back: ${shellLine(["git", "branch", branch.name, branch.tip])}`,
    teardown && teardown.container !== "none" && `container: ${teardown.container}`,
    teardown && teardown.credentials !== "none" && `credentials: ${teardown.credentials}`,
    ...(teardown?.notes ?? []),
    saved.length > 0 && `saved: ${fileList(saved)}`,
    unsaved.length > 0 && `not saved, as regenerable: ${fileList(unsaved)}`,
    (restorable || saved.length > 0 || branch?.outcome === "forced") && withRoot(`undo: rimz worktree restore ${name}`),
  ];
  return notes.flatMap((note) => (note ? `  ${printable(note)}` : []));
}

/** What the check after a tree's last pane or run has done. */
export function reclaimLines(reclaimed: Reclaimed): string[] {
  const { name, path } = reclaimed.report;
  if (reclaimed.outcome === "kept") {
    return [printable(`rimz: tree ${path} kept: it ${reclaimed.blockers.map(({ detail }) => detail).join(", and ")}`)];
  }
  const heading =
    reclaimed.outcome === "removed" ? `rimz: removed clean tree ${path}` : `rimz: returned ${name} to the pool`;
  return [printable(heading), ...aftermath({ ...reclaimed, name, branchFate: reclaimed.branch })];
}

export function previewText({ action, name, path, branch, base, steps }: Preview): string {
  const heading = receipt(`would ${action.replace("-unmarked", "")} ${name} (dry run)`, [
    ["path", shortPath(path)],
    ["branch", branchLine(branch, base)],
  ]);
  return [
    heading,
    ...steps.map((step) => `  ${step.startsWith("#") ? paint.dim(printable(step)) : `$ ${printable(step)}`}`),
  ].join("\n");
}

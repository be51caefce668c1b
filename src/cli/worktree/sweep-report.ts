import { shortPath } from "../../base/paths.ts";
import { formatBytes, printable } from "../../base/text.ts";
import { KEEP_REASONS } from "../../worktree/gate/reasons.ts";
import type { Sweep } from "../../worktree/sweep.ts";
import { paint } from "../output.ts";
import { removalNotes } from "./receipts.ts";

export function sweepReport({ dryRun, removed, kept, bytes }: Sweep, folder: string): string {
  const verb = dryRun ? "would remove" : "removed";
  const groups = new Map<string, string[]>();
  for (const { name, keepReasons, spared = "" } of kept) {
    const [first = spared, ...others] = keepReasons.map((reason) => KEEP_REASONS[reason]);
    groups.set(first, [
      ...(groups.get(first) ?? []),
      printable(name) + (others.length > 0 ? paint.dim(`  also ${others.join(", ")}`) : ""),
    ]);
  }
  const sections = [...groups].map(([heading, lines]) => section(`kept, ${heading} (${lines.length})`, lines));
  if (removed.length > 0) {
    const lines = removed.flatMap(({ name, branchFate = null, saved = [] }) => [
      name,
      ...removalNotes(name, branchFate, saved).map((note) => `  ${paint.dim(note)}`),
    ]);
    sections.push(section(`${verb} (${removed.length}) from ${printable(shortPath(folder))}`, lines));
  }
  return [`sweep — ${verb} ${removed.length} · ${formatBytes(bytes)} · ${kept.length} kept`, ...sections].join("\n\n");
}

function section(heading: string, lines: string[]): string {
  return [paint.bold(heading), ...lines.map((line) => `  ${line}`)].join("\n");
}

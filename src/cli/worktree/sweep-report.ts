import { isInside, shortPath } from "../../base/paths.ts";
import { formatBytes, printable } from "../../base/text.ts";
import { KEEP_REASONS } from "../../worktree/gate/reasons.ts";
import type { Sweep } from "../../worktree/reclaim.ts";
import { paint } from "../output.ts";
import { aftermath } from "./receipts.ts";

export function sweepReport(
  title: string,
  { dryRun, removed, kept, freed, expired, bytes }: Sweep,
  folder: string,
): string {
  const verb = dryRun ? "would remove" : "removed";
  const groups = new Map<string, string[]>();
  for (const { name, keepReasons } of kept) {
    const [first = "empty, but under an hour old", ...others] = keepReasons.map((reason) => KEEP_REASONS[reason]);
    groups.set(first, [
      ...(groups.get(first) ?? []),
      printable(name) + (others.length > 0 ? paint.dim(`  also ${others.join(", ")}`) : ""),
    ]);
  }
  const removals = removed.map((report) =>
    [report.name, ...aftermath(report).map((note) => `  ${paint.dim(note)}`)].join("\n"),
  );
  return [
    `${title} — ${verb} ${removed.length} · ${formatBytes(bytes)} · ${kept.length} kept`,
    ...[...groups].flatMap(([heading, lines]) => section(`kept, ${heading}`, lines)),
    ...section(
      verb,
      removals,
      removed.every(({ path }) => isInside(folder, path)) ? ` from ${printable(shortPath(folder))}` : "",
    ),
    ...section(
      dryRun ? "would free slots" : "freed slots",
      freed.map(({ name }) => name),
    ),
    ...section("expired restore records", expired),
  ].join("\n\n");
}

/** A counted heading with its items, or nothing if there are none. */
export function section(heading: string, items: string[], suffix = ""): string[] {
  return items.length > 0
    ? [[paint.bold(`${heading} (${items.length})${suffix}`), ...items.map((item) => `  ${item}`)].join("\n")]
    : [];
}

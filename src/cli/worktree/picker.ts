import { isCancel, multiselect } from "@clack/prompts";
import { printable } from "../../base/text.ts";
import { KEEP_REASONS } from "../../worktree/gate/reasons.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import { paintStderr } from "../output.ts";

/** The names that the user ticks; none if they back out. */
export async function pickTrees(rows: TreeReport[]): Promise<string[]> {
  const width = Math.max(...rows.map(({ name }) => name.length));
  const picked = await multiselect({
    message: "Remove which trees? Space ticks one, Enter removes.",
    options: rows.map((report) => ({
      value: report.name,
      label: `${printable(report.name).padEnd(width)}  ${badge(report)}`,
    })),
    required: false,
    output: process.stderr,
  });
  return isCancel(picked) ? [] : picked;
}

/** Answers "will I lose work?" */
function badge({ keepReasons, empty, target }: TreeReport): string {
  if (keepReasons.length > 0)
    return paintStderr.yellow(`⚠ ${keepReasons.map((reason) => KEEP_REASONS[reason]).join(" · ")}`);
  return paintStderr.green(empty ? "✓ safe: empty" : `✓ safe: landed on ${printable(target ?? "")}`);
}

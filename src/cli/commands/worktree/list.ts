import { isInside, shortPath } from "../../../base/paths.ts";
import { plural, printable } from "../../../base/text.ts";
import { type CheckStatus, checkStatuses } from "../../../land/check/results.ts";
import { labelIsolation } from "../../../sandbox/choice.ts";
import { assessTrees } from "../../../worktree/gate/assess.ts";
import type { TreeReport } from "../../../worktree/gate/report.ts";
import { treesFolder } from "../../../worktree/tree/folder.ts";
import { listTrees } from "../../../worktree/tree/trees.ts";
import { withRoot } from "../../advice.ts";
import { command } from "../../command.ts";
import { checkCell } from "../../land/receipts.ts";
import { paint } from "../../output.ts";
import { listNotes } from "../../worktree/list-notes.ts";
import { stateColour, stateOf } from "../../worktree/receipts.ts";
import { rowOf } from "../../worktree/row.ts";

export default command({
  summary: "List the trees, with whether their work has landed and who is in them",
  examples: [["rimz worktree list --json", "Every keep reason and holder, for a script"]],
  progress: "reading the trees",
  async run({ open, format }) {
    const context = await open("read", { lenient: true });
    const assessed = await assessTrees(context, listTrees(context.repo), { radar: true });
    const checks = await checkStatuses(context, assessed);
    const worktrees = assessed.map(({ report }, index) => ({ ...report, check: checks[index] ?? null }));
    if (format !== "text")
      return { data: { worktrees: worktrees.map((tree) => ({ ...rowOf(tree), check: tree.check })) } };
    const listing = await describe(worktrees, treesFolder(context.repo, context.config));
    return { text: withRoot([listing, await listNotes(context.repo, assessed)].filter(Boolean).join("\n\n")) };
  },
});

async function describe(rows: (TreeReport & { check: CheckStatus | null })[], home: string): Promise<string> {
  const folder = printable(shortPath(home));
  if (rows.length === 0) return `no trees in ${folder}; make one with \`rimz worktree new\``;
  const { table } = await import("../../table.ts");
  const removable = rows.filter((report) => report.removable).length;
  const inUse = rows.filter((report) => report.holders.length > 0).length;
  const summary = [
    plural(rows.length, "tree") + (rows.every(({ path }) => isInside(home, path)) ? ` in ${folder}` : ""),
    removable > 0 && `${removable} removable (rimz worktree sweep)`,
    inUse > 0 && `${inUse} in use`,
  ];
  const showsCheck = rows.some(({ check }) => check);
  const showsDeps = rows.some((report) => report.deps);
  const showsIsolation = rows.some(({ isolation }) => isolation && isolation.mode !== "host");
  const lines = table(
    [
      "TREE",
      "BRANCH",
      "STATE",
      ...(showsCheck ? ["CHECK"] : []),
      ...(showsDeps ? ["DEPS"] : []),
      ...(showsIsolation ? ["ISOLATION"] : []),
      "AGENTS",
    ],
    rows.map((report) => [
      report.name,
      report.branch ?? "(detached)",
      [stateOf(report), stateColour(report)],
      ...(showsCheck ? [checkCell(report.check)] : []),
      ...(showsDeps ? [report.deps ?? "-"] : []),
      ...(showsIsolation ? [report.isolation ? labelIsolation(report.isolation) : "-"] : []),
      holdersOf(report),
    ]),
  );
  return [summary.filter(Boolean).join(" · "), lines, rows.flatMap(conflictWarning).join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function holdersOf({ holders }: TreeReport): string {
  return [...new Set(holders.map(({ label }) => label))].join(", ") || "-";
}

function conflictWarning({ name, conflicts }: TreeReport): string[] {
  if (conflicts.length === 0) return [];
  return [
    paint.yellow(
      printable(
        `${name} would conflict with ${conflicts.map((conflict) => conflict.with).join(", ")} (rimz worktree why ${name})`,
      ),
    ),
  ];
}

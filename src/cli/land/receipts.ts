// What checks and landings print.
import { gistOfLog } from "../../base/child/log.ts";
import { shortPath } from "../../base/paths.ts";
import { plural, printable, shellLine, someOf } from "../../base/text.ts";
import type { CheckStatus } from "../../land/check/results.ts";
import type { LandResult } from "../../land/land.ts";
import { withRoot } from "../advice.ts";
import { paint, printableLines } from "../output.ts";
import type { TableCell } from "../table.ts";

const LOG_LINES_SHOWN = 15;

const COLOURS = {
  passed: paint.green,
  landed: paint.green,
  updated: paint.green,
  current: paint.dim,
  running: paint.cyan,
  skipped: paint.yellow,
  conflict: paint.red,
  failed: paint.red,
};

interface Line {
  word: keyof typeof COLOURS;
  /** Says it otherwise, as `land` in a plan. */
  label?: string;
  name: string;
  detail: string | null;
  next?: string | null;
  /** A live agent of the tree, to which a conflict or a failure could be handed back. */
  agent?: string | undefined;
  log?: string | null;
}

/** A line for each tree, with its next step below, once for neighbours that share it. The gist of each log follows them all. */
export function outcomeLines(lines: Line[]): string {
  const width = Math.max(...lines.map(({ name }) => name.length));
  const rows = lines.flatMap(({ word, label = word, name, detail, next, agent }, index) => {
    const handBack = agent && (word === "conflict" || word === "failed");
    const steps = [
      handBack && `have ${agent} fix it: ${shellLine(["rimz", "land", name, "--hand-back"])}`,
      next !== lines[index + 1]?.next && next,
    ].flatMap((step) => step || []);
    return [
      `  ${COLOURS[word](label.padEnd(8))}  ${printable(`${name.padEnd(width)}  ${detail ?? ""}`)}`.trimEnd(),
      ...steps.map(
        (step, later) =>
          `${" ".repeat(width + 14)}${paint.cyan(later ? "  or:" : "next:")} ${printable(withRoot(step))}`,
      ),
    ];
  });
  const logs = [...new Set(lines.flatMap(({ log }) => log ?? []))].map((log) => {
    const names = lines.flatMap((line) => (line.log === log ? line.name : []));
    const end = gistOfLog(log, LOG_LINES_SHOWN).map((line) => `  ${paint.dim("│")} ${printableLines(line)}`);
    return [`${paint.bold(printable(someOf(names)))}: from ${printable(shortPath(log))}`, ...end].join("\n");
  });
  return [rows.join("\n"), ...logs].join("\n\n");
}

export function planText({ destination, pushedTo, check, trees }: LandResult): string {
  const steps = [check ? `if \`${check}\` passes` : "with no check", ...(pushedTo ? [`and push to ${pushedTo}`] : [])];
  const lines = trees.map(({ name, outcome, reason, next, commits }): Line => {
    if (outcome !== "landed") return { word: outcome, name, detail: reason, next };
    const detail = [commits > 0 && plural(commits, "commit"), reason].filter(Boolean).join("; ");
    return { word: outcome, label: "land", name, detail: detail || "already there" };
  });
  return `${paint.bold(printable(`plan: land on ${destination ?? "nothing"} ${steps.join(", ")}`))}\n${outcomeLines(lines)}`;
}

/** `agents` has a live agent's address for each tree that has one. */
export function landingText(
  { destination, from, to, pushedTo, checkRuns, trees }: LandResult,
  agents: Map<string, string>,
): string {
  const count = trees.filter(({ outcome }) => outcome === "landed").length;
  const facts = [
    count > 0 ? `landed ${count} of ${plural(trees.length, "tree")} on ${destination}` : "nothing has landed",
    from !== to && `${from?.slice(0, 7)}..${to?.slice(0, 7)}`,
    pushedTo && `pushed to ${pushedTo}`,
    checkRuns > 0 && plural(checkRuns, "check"),
  ];
  const lines = trees.map(({ name, outcome, reason, next, log, commits, reclaimed, handedBack }): Line => {
    if (outcome !== "landed")
      return {
        word: outcome,
        name,
        detail: reason,
        log,
        agent: handedBack ? undefined : agents.get(name),
        next: handedBack ? `once ${handedBack} has fixed it: rimz land ${name}` : next,
      };
    const fate = reclaimed ? "reclaimed" : `kept${reason ? `: ${reason}` : ""}`;
    return {
      word: outcome,
      name,
      detail: `${commits > 0 ? plural(commits, "commit") : "already there"}, ${fate}`,
      next,
    };
  });
  const undo = from !== to && !pushedTo ? `\n\n${paint.dim(printable(withRoot("undo: rimz land --undo")))}` : "";
  return `${paint.bold(printable(facts.filter(Boolean).join(" · ")))}\n${outcomeLines(lines)}${undo}`;
}

export function checkCell(check: CheckStatus | null | undefined): TableCell {
  if (!check) return "-";
  return check.stale ? [`${check.state} (stale)`, paint.dim] : [check.state, COLOURS[check.state]];
}

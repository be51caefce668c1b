// A swarm in words: the table that the dashboard redraws, the line for a pipe, and the verdict.
import { excerpt, plural, printable } from "../../base/text.ts";
import { describeFlag } from "../../swarm/grading/flags.ts";
import { FAILING_CAP, WEIGHTS } from "../../swarm/grading/score.ts";
import type { CandidateView, SwarmView } from "../../swarm/view.ts";
import { withRoot } from "../advice.ts";
import { paint, type Result } from "../output.ts";
import { table, type TableCell } from "../table.ts";

const STATE_COLOURS = {
  starting: paint.dim,
  working: paint.cyan,
  testing: paint.yellow,
  ready: paint.green,
  merged: paint.green,
  failed: paint.red,
};

export function swarmResult(view: SwarmView): Result {
  const sections = [heading(view), standings(view), termsTable(view), withRoot(verdict(view))];
  return { data: view, text: sections.filter(Boolean).join("\n\n"), exitCode: view.winner ? 0 : 1 };
}

export function heading({ task, prompt, base }: SwarmView): string {
  const from = paint.dim(`from ${printable(base.ref)} at ${base.commit.slice(0, 7)}`);
  return `${paint.bold(`swarm ${task}`)}  ${printable(excerpt(prompt))}  ${from}`;
}

export function standings({ candidates, winner }: SwarmView): string {
  const rows = candidates.map((candidate): TableCell[] => [
    [candidate.name, candidate.name === winner ? paint.bold : String],
    candidate.agent,
    [candidate.state, STATE_COLOURS[candidate.state]],
    clock(candidate.elapsedMs),
    String(candidate.commits),
    testsOf(candidate) ?? "-",
    candidate.score?.toFixed(1) ?? "-",
    [[...(candidate.name === winner ? ["winner"] : []), ...notesOf(candidate)].join("; "), noteColour(candidate)],
  ]);
  return table(["ID", "AGENT", "STATE", "ELAPSED", "COMMITS", "TESTS", "SCORE", ""], rows);
}

export function progressLine(candidate: CandidateView): string {
  const { name, agent, state, commits, score } = candidate;
  const tests = testsOf(candidate);
  const facts = [clock(candidate.elapsedMs), plural(commits, "commit"), tests && `tests ${tests}`];
  const outcome = [score !== null && `score ${score.toFixed(1)}`, ...notesOf(candidate)];
  return printable(`${name} ${agent} ${state}: ${[...facts, ...outcome].filter(Boolean).join(", ")}`);
}

function termsTable({ candidates }: SwarmView): string {
  const names = ["tests", "coverage", "churn", "time"] as const;
  const rows = candidates.flatMap(({ name, terms, changes, tests, score }) => {
    if (!terms || !changes || !tests) return [];
    const diff = `+${changes.insertions} -${changes.deletions} in ${plural(changes.files, "file")}`;
    const cap = tests.failed > 0 && score === FAILING_CAP ? `capped at ${FAILING_CAP}` : "";
    return [[name, ...names.map((term) => terms[term]?.toFixed(3) ?? "-"), diff, cap]];
  });
  const headings = names.map((term) => `${term.toUpperCase()} ×${WEIGHTS[term].toFixed(2)}`);
  return rows.length > 0 ? table(["ID", ...headings, "DIFF", ""], rows) : "";
}

function verdict({ task, state, winner, candidates }: SwarmView): string {
  const best = candidates.find(({ name }) => name === winner);
  if (state === "running") return `still running; \`rimz swarm watch ${task}\` follows it`;
  if (best?.state === "merged") return `${best.name} won and is merged; \`rimz swarm purge ${task}\` clears up`;
  if (best)
    return `${paint.green(`${best.name} wins`)}; read it with \`rimz swarm diff ${best.id}\`, and take it with \`rimz swarm merge ${best.id}\``;
  const flagged = candidates.find(({ state, flags }) => state === "ready" && flags.length > 0);
  if (flagged)
    return `${paint.red("no winner")}: every green candidate is flagged; read \`rimz swarm diff ${flagged.id}\`, and if it is right, merge it by name`;
  const why = state === "aborted" ? "the swarm was aborted, and its work is kept" : "no candidate is green";
  return `${paint.red("no winner")}: ${why}; \`rimz swarm eval ${task} --re-run\` tests them again`;
}

function notesOf({ reason, flags }: CandidateView): string[] {
  const flagged = flags.map((flag) => `flagged: ${describeFlag(flag)}`);
  return [...(reason ? [reason.replace(/\s+/g, " ")] : []), ...flagged];
}

function noteColour({ flags, reason }: CandidateView) {
  if (flags.length > 0) return paint.yellow;
  return reason ? paint.dim : paint.green;
}

function testsOf({ tests }: CandidateView): string | undefined {
  return tests ? `${tests.passed}/${tests.total}${tests.skipped > 0 ? ` +${tests.skipped} skipped` : ""}` : undefined;
}

function clock(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}m ${String(seconds % 60).padStart(2, "0")}s`;
}

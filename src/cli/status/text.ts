// The status as people read it: one line for each tree, within the terminal's width.
import { basename } from "node:path";
import { ageOf } from "../../base/duration.ts";
import { shortPath } from "../../base/paths.ts";
import { excerpt, plural, printable, shellLine, someOf } from "../../base/text.ts";
import { enclosingRoom } from "../../room/client.ts";
import type { Agent } from "../../status/agents.ts";
import { inOrder, type Report, type Row, type Unreachable } from "../../status/report.ts";
import { needsUser } from "../../status/stages.ts";
import type { TaskRow } from "../../status/tasks.ts";
import { textWidth, truncate } from "../../terminal/width.ts";
import { paint } from "../output.ts";
import { table } from "../table.ts";
import { TASK_COLOURS } from "../tasks/colours.ts";

const COLOURS: Record<string, (text: string) => string> = {
  blocked: paint.yellow.bold,
  conflict: paint.red,
  failed: paint.red,
  review: paint.magenta,
  ready: paint.green,
  working: paint.cyan,
  submitted: paint.blue,
};

/** The columns that the prompt keeps before the next commands get a column too. */
const LEAST_FOR_PROMPT = 28;
const NEXT_LINES = 5;

export interface View {
  columns: number;
  /** The repository that the caller stands in. */
  here: string | undefined;
}

export const rowsOf = ({ trees, outside }: Report) => inOrder([...trees, ...outside]);

export function statusText(report: Report, view: View): string {
  const rows = rowsOf(report);
  const missing = report.unreachable.map((one) => paint.yellow(printable(unreachableLine(one))));
  const tasks = tasksText(report, view);
  if (rows.length === 0 && !tasks)
    return ['no trees and no agents; start with `rimz agents claude "PROMPT" -w NAME`', ...missing].join("\n");
  const { text, hasNext } = statusTable(rows, view);
  const urgent = rows.filter(({ stage }) => needsUser(stage));
  const below = hasNext ? [] : urgent.length > 0 ? urgent.slice(0, NEXT_LINES) : rows.slice(0, 1);
  const next = below.map((row, index) => `${paint.cyan(index ? "     " : "next:")} ${printable(nextOf(row, view))}`);
  return [summaryOf(report), rows.length > 0 && text, tasks, [...next, ...missing].join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

export function summaryOf(report: Report): string {
  const rows = rowsOf(report);
  const treeless = (wanted: string) => report.tasks.filter(({ state, tree }) => !tree && state === wanted).length;
  const urgent = rows.filter(({ stage }) => needsUser(stage)).length + treeless("failed") + treeless("interrupted");
  const count = (wanted: string) => rows.filter(({ stage }) => stage === wanted).length;
  const [blocked, working, queued] = [count("blocked"), count("working"), treeless("queued")];
  const facts = [
    urgent > 0 ? `${urgent} ${urgent === 1 ? "needs" : "need"} you` : "nothing needs you",
    blocked > 0 && paint.yellow(`${blocked} blocked`),
    working > 0 && `${working} working`,
    queued > 0 && `${queued} queued`,
    plural(report.trees.length, "tree"),
  ];
  return paint.bold(facts.filter(Boolean).join(" · "));
}

/** A column that no row fills is left out. */
export function statusTable(rows: Row[], view: View): { text: string; hasNext: boolean } {
  const { columns } = view;
  const fixed = Object.entries({
    STAGE: rows.map(({ stage }) => stage),
    TREE: rows.map((row) => placeOf(row, view, Math.max(18, columns / 4))),
    AGENTS: rows.map((row) => cut(agentsOf(row), Math.max(16, columns / 4.5))),
    CHANGE: rows.map(changeOf),
  }).filter(([, cells]) => cells.some(Boolean));
  const widest = (cells: string[]) => Math.max(...cells.map((cell) => textWidth(cell)));
  const left = columns - fixed.reduce((sum, [heading, cells]) => sum + widest([heading, ...cells]) + 2, 0);
  const [facts, next] = [rows.map(factsOf), rows.map((row) => nextOf(row, view))];
  const about = rows.map(({ prompt }, index) => [...(facts[index] ?? []), ...(prompt ? [prompt] : [])].join(" · "));
  const needed = Math.min(widest(about), Math.max(LEAST_FOR_PROMPT, widest(facts.map((one) => one.join(" · ")))));
  const hasNext = left - widest(next) - 2 >= needed;
  const flexible = about.map((text) => cut(text, hasNext ? left - widest(next) - 2 : left));
  const all = [...fixed, ...Object.entries({ ABOUT: flexible, NEXT: hasNext ? next : [] })];
  const shown = all.filter(([, cells]) => cells.some(Boolean));
  const colourOf = (heading: string, { stage }: Row) =>
    heading === "STAGE" ? (COLOURS[stage] ?? paint.dim) : heading === "NEXT" ? paint.dim : String;
  const text = table(
    shown.map(([heading]) => heading),
    rows.map((row, index) => shown.map(([heading, cells]) => [cells[index] ?? "", colourOf(heading, row)])),
  );
  return { text, hasNext };
}

/** Tasks that have no tree, and the same to say, share a line. One that is done leaves the word to its tree's row. */
export function tasksText({ tasks, loops }: Report, view: View): string {
  const groups = new Map<string, TaskRow[]>();
  for (const row of [...tasks.filter(({ state, tree }) => !(state === "done" && tree)), ...loops]) {
    const key = [row.host, row.repo, row.state, row.tree, row.reason].join("\0");
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  const lines = [...groups.values()].map((group) => {
    const first = group[0]!;
    const ids = `${first.state === "paused" ? "loop " : ""}${someOf(group.map(({ id }) => id))}`;
    const place = placeOf({ ...first, name: ids, path: "" }, view, 40);
    return { place, state: first.state, why: excerpt(first.reason, 300), next: nextOf(first, view) };
  });
  if (lines.length === 0) return "";
  const widest = (field: keyof (typeof lines)[number]) => Math.max(...lines.map((line) => textWidth(line[field])));
  const left = view.columns - Math.max(4, widest("place")) - Math.max(5, widest("state")) - 4;
  const hasNext = left >= widest("why") + widest("next") + 2;
  return table(
    ["TASK", "STATE", "WHY", hasNext ? "NEXT" : ""],
    lines.map(({ place, state, why, next }) => [
      place,
      [state, TASK_COLOURS[state] ?? paint.dim],
      cut(why, left),
      hasNext ? [next, paint.dim] : "",
    ]),
  );
}

/** The repository's name is cut before the tree's. */
function placeOf(
  { host, repo, name, path }: Pick<Row, "host" | "repo" | "name" | "path">,
  { here }: View,
  width: number,
): string {
  const own = path === null ? `#${name}` : name;
  if (host === null && repo === here) return cut(own, width);
  const place = cut(`${host === null ? "" : `${host}:`}${basename(repo)}`, Math.max(8, width - textWidth(own) - 1));
  return cut(`${place}${path === null ? "" : "/"}${own}`, width);
}

/** The most urgent, and how many more there are. Its status is left out where the stage has said it. */
function agentsOf({ agents: [first, ...others], stage }: Row): string {
  if (!first) return "";
  return `${agentText(first, first.status !== stage)}${others.length > 0 ? ` +${others.length}` : ""}`;
}

export function agentText({ handle, status, since }: Agent, withStatus = true): string {
  return [handle, withStatus && status, since && ageOf(since)].filter(Boolean).join(" ");
}

function changeOf({ change, dirty }: Row): string {
  return change ? `+${change.added} -${change.deleted}${dirty ? "*" : ""}` : "";
}

export function factsOf({ check, pr, port }: Row): string[] {
  const words = pr && [
    `#${pr.number}`,
    pr.state === "open" ? pr.draft && "draft" : pr.state,
    ...(pr.state === "open" ? [pr.ci && `CI ${pr.ci}`, pr.review?.replace("-", " ")] : []),
    `(${ageOf(pr.askedAt)} ago)`,
  ];
  return [
    port && `:${port}`,
    check && check.state !== "conflict" && `check ${check.stale ? "stale" : check.state}`,
    words?.filter(Boolean).join(" "),
  ].flatMap((fact) => fact || []);
}

/** Without --root where the command means that repository anyway. */
export function nextOf({ host, repo, next }: Pick<Row, "host" | "repo" | "next">, { here }: View): string {
  if (host !== null) return next;
  const isMeant = repo === here && (enclosingRoom() ?? here) === here;
  const [written, short] = [shellLine([repo]), shortPath(repo)];
  if (!next.endsWith(` --root ${written}`)) return next;
  const bare = next.slice(0, -` --root ${written}`.length);
  return isMeant ? bare : `${bare} --root ${written === repo ? short : written}`;
}

export function unreachableLine({ host, repo, reason }: Unreachable): string {
  const place = host === null ? shortPath(repo ?? "") : [host, repo].filter(Boolean).join(":");
  return `${place}: ${reason.replace(/\s*\n\s*/g, "; ")}`;
}

export function cut(written: string, width: number): string {
  return truncate(printable(written), width);
}

// What `status` gives. These are schemas because the same comes back from other machines.
import * as v from "valibot";
import { LastAnswer } from "../worktree/tree/last-answer.ts";
import { Agent } from "./agents.ts";
import { STAGES } from "./stages.ts";
import { TaskRow } from "./tasks.ts";

const Row = v.object({
  /** Null for this machine. */
  host: v.nullable(v.string()),
  repo: v.string(),
  /** A tree's, or else the channel's. */
  name: v.string(),
  /** Not only the known ones, since another machine may have a newer rimz. */
  stage: v.string(),
  prompt: v.nullable(v.string()),
  agents: v.array(Agent),
  path: v.nullable(v.string()),
  branch: v.nullable(v.string()),
  dirty: v.boolean(),
  change: v.nullable(v.object({ files: v.number(), added: v.number(), deleted: v.number() })),
  check: v.nullable(v.object({ state: v.string(), stale: v.boolean(), log: v.nullable(v.string()) })),
  pr: v.nullable(LastAnswer),
  /** The first of the tree's ports on which something listens. */
  port: v.nullable(v.number()),
  next: v.string(),
});
export type Row = v.InferOutput<typeof Row>;

const Unreachable = v.object({
  host: v.nullable(v.string()),
  /** Null if it is the host itself. */
  repo: v.nullable(v.string()),
  reason: v.string(),
});
export type Unreachable = v.InferOutput<typeof Unreachable>;

export const Report = v.object({
  trees: v.array(Row),
  /** The agents that work outside any tree, by channel. */
  outside: v.array(Row),
  /** The tasks that have not landed, oldest first, and the loops that are paused. */
  tasks: v.optional(v.array(TaskRow), []),
  loops: v.optional(v.array(TaskRow), []),
  unreachable: v.array(Unreachable),
});
export type Report = v.InferOutput<typeof Report>;

export function joinReports(reports: Partial<Report>[]): Report {
  return {
    trees: inOrder(reports.flatMap(({ trees = [] }) => trees)),
    outside: inOrder(reports.flatMap(({ outside = [] }) => outside)),
    tasks: reports.flatMap(({ tasks = [] }) => tasks),
    loops: reports.flatMap(({ loops = [] }) => loops),
    unreachable: reports.flatMap(({ unreachable = [] }) => unreachable),
  };
}

/** What needs the user comes first. */
export function inOrder(rows: Row[]): Row[] {
  const ranks = new Map<string, number>(STAGES.map((stage, index) => [stage, index]));
  const rank = ({ stage }: Row) => ranks.get(stage) ?? STAGES.length;
  return rows.toSorted((a, b) => rank(a) - rank(b) || (keyOf(a) < keyOf(b) ? -1 : 1));
}

/** Stays the same while a row changes its stage. */
export function keyOf({ host, repo, name, path }: Row): string {
  return [host, repo, name, path].join("\0");
}

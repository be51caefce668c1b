import { formatDuration } from "../../base/duration.ts";
import { excerpt, printable } from "../../base/text.ts";
import type { LaunchPreview } from "../../launch/dry-run/preview-launch.ts";
import type { LoopView } from "../../tasks/loops/records.ts";
import type { TaskView } from "../../tasks/queue/view.ts";
import { showPreview } from "../launch/receipt.ts";
import { paint, type Result } from "../output.ts";
import { table } from "../table.ts";
import { TASK_COLOURS } from "./colours.ts";

/** Under each task that has not simply gone well stand the reason and the command to go on with. */
export function taskTable(tasks: TaskView[]): string {
  if (tasks.length === 0) return "no tasks; queue one with `rimz task add PROMPT --agent claude`";
  const [heading, ...rows] = table(
    ["TASK", "STATE", "TREE", "TOOK", "PROMPT"],
    tasks.map(({ id, state, tree, path, landedOn, startedAt, endedAt, prompt }) => [
      id,
      [landedOn ? "landed" : state, TASK_COLOURS[state] ?? String],
      [tree ?? "-", path ? String : paint.dim],
      startedAt && state !== "queued"
        ? formatDuration(Math.max(1000, (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt)))
        : "-",
      excerpt(prompt, 40),
    ]),
  ).split("\n");
  const explain = ({ state, after, reason, next, landedOn }: TaskView) => {
    const why = state === "queued" && after ? `it follows ${after}` : !landedOn && reason;
    return why ? paint.dim(`    ${printable(excerpt(why, 200))}${next ? `; next: ${printable(next)}` : ""}`) : [];
  };
  return [heading, ...tasks.flatMap((task, index) => [rows[index], explain(task)].flat())].join("\n");
}

export function triggerOf({ every, cron, signal }: LoopView): string {
  return every ? `every ${every}` : (cron ?? `on ${signal}`);
}

export function nextOf({ paused, next }: LoopView): string {
  if (paused || !next) return paused ? "paused" : "-";
  const wait = Date.parse(next) - Date.now();
  return wait < 1000 ? "due" : `in ${formatDuration(wait)}`;
}

export function dryRunOf(preview: LaunchPreview | undefined): Result {
  return preview ? showPreview(preview) : { data: { dryRun: true }, text: "would need a slot, and none is free now" };
}

// What becomes of a turn's commits: they are checked, and then land or wait for review.
import { gistOfLog } from "../../base/child/log.ts";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { checkRoutes } from "../../land/check/trees.ts";
import { land } from "../../land/land.ts";
import { type Route, stackOf } from "../../land/route.ts";
import { saveTask } from "../queue/records.ts";
import { begin, requireTree, type Result, routeOf, type TaskContext } from "./context.ts";

export const CHANGED_NOTHING = "it changed nothing";

const LOG_LINES_SENT = 40;
const LOG_LENGTH_SENT = 6000;

export async function deliver(context: TaskContext): Promise<Result> {
  const { repo, config, task } = context;
  const tree = requireTree(context);
  const { base_ref: baseCommit, base_full_ref: baseRef } = tree.marker;
  const route = await routeOf(context).catch(toRimzError);
  const isStuck = route instanceof RimzError;
  const head = isStuck ? await tree.git.text(["rev-parse", "HEAD"]) : route.head;
  const target = isStuck ? (baseRef ?? baseCommit) : route.destination.ref;
  saveTask(repo, task, { work: { head, baseCommit, target }, setback: undefined });
  if (head === baseCommit) return { state: "done", reason: CHANGED_NOTHING };

  const next = shellLine(["rimz", "review", tree.name]);
  if (isStuck && task.assignment.land) throw route;
  if (isStuck) return { state: "done", reason: `its work is committed, unchecked: ${route.message}`, next };
  if (route.proof) return { state: "done", reason: "it added nothing new", landedOn: route.proof.target };
  if (task.assignment.land) return landWork(context, route);

  const isForeign = stackOf(route).some(({ tree }) => tree.marker.untrusted);
  if (!config.check.command || task.assignment.noCheck || isForeign)
    return { state: "done", reason: "its work is committed, unchecked", next };
  begin(context, "checking its work");
  const check = await checkRoutes(context, [route]);
  if (check.state === "passed") return { state: "done", reason: "its work passed the check", next };
  const reason = check.state === "failed" ? `it fails the check (${check.reason})` : (check.reason ?? "");
  // A stack's conflict is mended from the bottom.
  if (check.state === "conflict" && route.parent) return { state: "failed", reason, next: check.next ?? undefined };
  return setBack(context, reason, check.log);
}

async function landWork(context: TaskContext, { tree }: Route): Promise<Result> {
  begin(context, "landing its work");
  const landing = (await land(context, { trees: [tree], keep: true, noCheck: context.task.assignment.noCheck }))!;
  const { outcome, reason, log } = landing.trees[0]!;
  const landedOn = landing.destination ?? "";
  if (outcome === "landed") return { state: "done", reason: `it landed on ${landedOn}`, landedOn };
  if (outcome !== "skipped") return setBack(context, reason ?? "", log);
  if (log) {
    // The destination fails by itself, and mending that may be what the task is for. The log must be of its own work.
    const check = await checkRoutes(context, [await routeOf(context)]);
    return setBack(context, `it fails the check, and ${reason}`, check.log);
  }
  return { state: "failed", reason: `it could not land: ${reason}`, next: shellLine(["rimz", "land", tree.name]) };
}

function setBack(context: TaskContext, reason: string, logFile: string | null): Result {
  const log = logFile ? gistOfLog(logFile, LOG_LINES_SENT).join("\n").replaceAll("\0", "") : undefined;
  if (log) context.log.write(Buffer.from(`${log}\n`));
  return { state: "failed", reason, setback: { log: log?.slice(-LOG_LENGTH_SENT), paths: [] } };
}

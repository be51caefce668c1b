// The room's worker: `room-trees JOB`, with JSON on stdin and stdout.
import { text } from "node:stream/consumers";
import { messageOf } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { checkNextDue } from "../../land/check/auto.ts";
import type { Verdict } from "../../room/trees/git-worker.ts";
import { checkpoint, discard, recheck, reclaim } from "../../room/trees/jobs.ts";
import { agentsBeyond, describe, needsOn, treesBeyond } from "../../status/sidebar.ts";
import { openContext } from "../../worktree/open.ts";
import { reclaimLines } from "../worktree/receipts.ts";

run(process.argv[2]).then(
  (answer) => process.stdout.write(JSON.stringify(answer)),
  (error: unknown) => {
    process.stderr.write(messageOf(error));
    process.exitCode = 1;
  },
);

async function run(job: string | undefined) {
  const ask = JSON.parse(await text(process.stdin));
  if (job === "describe") return describe(ask);
  if (job === "agents") return agentsBeyond(ask.root);
  if (job === "trees") return treesBeyond(ask.root);
  if (job === "host") return needsOn(ask.host);
  if (job === "check") return checkNextDue(await openContext(ask.root, silent, "read"), ask.tried);
  if (job === "checkpoint") return checkpoint(ask);
  if (job === "advance") return (await import("../../tasks/advance.ts")).advance(ask);
  if (job === "fire") return (await import("../../tasks/advance.ts")).fire(ask);
  if (job === "recheck") return recheck(ask);

  const warnings: string[] = [];
  const reporter = { ...silent, warn: (warning: string) => warnings.push(`warning: ${warning}`) };
  const finding = await (job === "discard" ? discard : reclaim)(ask, reporter);
  if (!finding) return null;
  const { result, ...rest } = finding;
  const { outcome, report } = result;
  const lines = reclaimLines(result);
  if (job === "discard" && outcome === "removed") lines[0] = `rimz: removed tree ${report.path}`;
  if (job === "discard" && outcome === "kept")
    lines.unshift(`rimz: tree ${report.name} has changed since the question`);
  return { ...rest, outcome, lines: [...lines, ...warnings] } satisfies Verdict;
}

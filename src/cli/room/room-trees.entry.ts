// The room's worker: `room-trees JOB`, with JSON on stdin and stdout.
import { mkdirSync } from "node:fs";
import { text } from "node:stream/consumers";
import { messageOf } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { checkNextDue } from "../../land/check/auto.ts";
import { checkStatuses, latestFolder } from "../../land/check/results.ts";
import type { Verdict } from "../../room/trees/git-worker.ts";
import { describe, discard, recheck, reclaim } from "../../room/trees/jobs.ts";
import type { Assessment } from "../../worktree/gate/assess.ts";
import { openContext } from "../../worktree/open.ts";
import type { Context } from "../../worktree/tree/context.ts";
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
  if (job === "describe") return describe(ask.root, ask.checkouts, readChecks);
  if (job === "check") return checkNextDue(await openContext(ask.root, silent, "read"), ask.tried);
  if (job === "recheck") return recheck(ask);

  const warnings: string[] = [];
  const reporter = { ...silent, warn: (warning: string) => warnings.push(`warning: ${warning}`) };
  const finding = await (job === "discard" ? discard : reclaim)(ask, reporter);
  if (!finding) return null;
  const { result, ...rest } = finding;
  const { outcome, report } = result;
  const lines = reclaimLines(result);
  if (job === "discard" && outcome === "removed") lines[0] = `rimz: removed worktree ${report.path}`;
  if (job === "discard" && outcome === "kept")
    lines.unshift(`rimz: worktree ${report.name} has changed since the question`);
  return { ...rest, outcome, lines: [...lines, ...warnings] } satisfies Verdict;
}

async function readChecks(context: Context, assessed: Assessment[]) {
  const folder = latestFolder(context.repo);
  // The sidebar can watch for a first result only in a folder that is there.
  if (context.config.check.command) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { checks: await checkStatuses(context, assessed), folder };
}

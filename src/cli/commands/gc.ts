import { setTimeout as delay } from "node:timers/promises";
import { LONGEST_TIMER, parseDuration } from "../../base/duration.ts";
import { abortOnInterrupt } from "../../base/interrupts.ts";
import { shortPath } from "../../base/paths.ts";
import { formatBytes, printable, someOf } from "../../base/text.ts";
import { command } from "../command.ts";
import { type Round, runRound } from "../gc/round.ts";
import { printResult, type Result } from "../output.ts";
import { withRows } from "../worktree/row.ts";
import { section, sweepReport } from "../worktree/sweep-report.ts";

export default command({
  summary: "Sweep, and clear expired leases, old restore records, finished tasks, dead sockets and stale registrations",
  flags: {
    all: { describe: "Do it for every repository that rimz has made trees in" },
    "dry-run": { describe: "Report what would go, and change nothing" },
    watch: { describe: "Do it again at this interval, until interrupted", value: "INTERVAL" },
  },
  examples: [
    ["rimz gc --all", "For cron or a systemd timer"],
    ["rimz gc --watch 5m", "Keep this repository tidy while a fleet runs"],
  ],
  async run({ flags: { all, watch, "dry-run": dryRun }, reporter, format }) {
    const interval = watch === undefined ? undefined : Math.min(parseDuration(watch, "--watch"), LONGEST_TIMER);
    const options = { all, dryRun, scheduled: all || interval !== undefined };
    const collect = () => {
      reporter.step("collecting");
      return runRound(options, reporter);
    };
    if (interval === undefined) return report(await collect());

    // An interrupt lets the round under way finish.
    const stopped = abortOnInterrupt();
    for (let first = true; !stopped.aborted; first = false) {
      const round = await collect();
      reporter.endProgress();
      reporter.releaseHeldWarnings();
      if (first || format !== "text" || isNews(round)) await printResult(report(round), format);
      await delay(interval, undefined, { signal: stopped }).catch(() => {});
    }
    return {};
  },
});

function isNews({ repositories, failed, bytes }: Round): boolean {
  return bytes > 0 || failed.length > 0 || repositories.some(({ removed, freed }) => removed.length + freed.length > 0);
}

function report(round: Round): Result {
  const { dryRun, repositories, failed, deadRooms, isolation, bytes } = round;
  const paths = (list: string[]) => list.map((path) => printable(shortPath(path)));
  const sections = [
    ...repositories.flatMap((sweep) => [
      sweepReport(printable(shortPath(sweep.root)), sweep, sweep.folder),
      ...section("expired leases", sweep.expiredLeases),
      ...(sweep.clearedTasks.length > 0 ? [`cleared finished tasks: ${someOf(sweep.clearedTasks, 10)}`] : []),
    ]),
    ...section("left by dead rooms", paths(deadRooms)),
    ...section("left by confined trees", paths(isolation)),
    ...section(
      "failed",
      failed.map(({ root, error }) => printable(`${shortPath(root)}: ${error}`)),
    ),
    `gc — ${dryRun ? "would reclaim" : "reclaimed"} ${formatBytes(bytes)}`,
  ];
  const sweeps = repositories.map(withRows);
  const [removed, kept] = [sweeps.flatMap((sweep) => sweep.removed), sweeps.flatMap((sweep) => sweep.kept)];
  return {
    data: { ...round, repositories: sweeps, removed, kept },
    text: sections.join("\n\n"),
    exitCode: failed.length > 0 ? 1 : 0,
  };
}

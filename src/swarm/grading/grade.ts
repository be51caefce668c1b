import { formatDuration } from "../../base/duration.ts";
import { plural } from "../../base/text.ts";
import { scaffoldingAfterTests } from "../candidate/scaffolding.ts";
import { record, runIn, type Site } from "../candidate/site.ts";
import { countBaseTests } from "./base-tests.ts";
import { CoverageReader } from "./coverage.ts";
import { TestReader } from "./results.ts";

/** Runs the tests on work that has been saved, and records the results. Returns why it is not green, if it is not. */
export async function grade(site: Site): Promise<string | undefined> {
  const { task, candidate, tree } = site;
  const untested = { tests: null, coverage: null };
  if (!candidate.changes?.files) {
    record(site, untested);
    return "changed nothing";
  }
  record(site, { ...untested, state: "testing" });

  const reader = new TestReader();
  const { exitCode, timedOut } = await runCommand(site, task.test_command, reader);
  const tests = reader.results({ succeeded: exitCode === 0 && !timedOut });
  const coverage = task.coverage_command && !timedOut ? await measureCoverage(site, task.coverage_command) : null;
  record(site, { tests, coverage, scaffolding: await scaffoldingAfterTests(candidate, tree) });

  if (timedOut) return `the tests timed out after ${formatDuration(task.test_timeout_ms)}`;
  if (tests.failed > 0)
    return reader.failures > 0 ? `${plural(tests.failed, "test")} failed` : `the tests exited with ${exitCode}`;
  if (candidate.flags.length === 0) await flagFewerTests(site, reader.ran);
  return undefined;
}

/** This sees what no diff of the test files shows, such as a filter in the runner's config. */
async function flagFewerTests(site: Site, ran: number): Promise<void> {
  const ranAtBase = await countBaseTests(site);
  if (ran >= ranAtBase) return;
  site.log.note(`${plural(ran, "test")} ran here, and ${ranAtBase} at the base`);
  record(site, { flags: [{ flag: "fewer-tests", paths: [] }] });
}

async function measureCoverage(site: Site, command: string): Promise<number | null> {
  const reader = new CoverageReader();
  const { timedOut } = await runCommand(site, command, reader);
  const percent = timedOut ? undefined : reader.percent();
  if (percent === undefined) site.log.note("the coverage command gave no percentage");
  return percent ?? null;
}

function runCommand(site: Site, command: string, reader: { write(bytes: Buffer): void }) {
  site.log.note(`running ${command}`);
  return runIn(site, {
    argv: ["/bin/sh", "-c", command],
    limit: { ms: site.task.test_timeout_ms },
    onOutput: (bytes) => reader.write(bytes),
  });
}

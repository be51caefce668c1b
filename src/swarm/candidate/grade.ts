import { formatDuration } from "../../base/duration.ts";
import { plural } from "../../base/text.ts";
import { CoverageReader } from "../grading/coverage.ts";
import { TestReader } from "../grading/results.ts";
import { treeNameOf } from "../records.ts";
import { countBaseTests } from "./base-tests.ts";
import { type CandidateContext, inScratch, record, runIn } from "./context.ts";

/** Runs the tests on the candidate's commit, and records the results. Returns why it is not green, if it is not. */
export async function grade(context: CandidateContext): Promise<string | undefined> {
  const { race, candidate } = context;
  const untested = { tests: null, coverage: null };
  if (!candidate.head || !candidate.changes?.files) {
    record(context, untested);
    return "changed nothing";
  }
  record(context, { ...untested, state: "testing" });

  const reader = new TestReader();
  const name = `${treeNameOf(race, candidate)}-check`;
  const { exitCode, timedOut, coverage } = await inScratch(context, name, candidate.head, async (scratch) => {
    const ending = await runCommand(scratch, race.test_command, reader);
    const command = !ending.timedOut && race.coverage_command;
    return { ...ending, coverage: command ? await measureCoverage(scratch, command) : null };
  });
  const tests = reader.results({ succeeded: exitCode === 0 && !timedOut });
  record(context, { tests, coverage });

  if (timedOut) return `the tests timed out after ${formatDuration(race.test_timeout_ms)}`;
  if (tests.failed > 0)
    return reader.failures > 0 ? `${plural(tests.failed, "test")} failed` : `the tests exited with ${exitCode}`;
  if (candidate.flags.length === 0) await flagFewerTests(context, reader.ran);
  return undefined;
}

/** This sees what no diff of the test files shows, such as a filter in the runner's config. */
async function flagFewerTests(context: CandidateContext, ran: number): Promise<void> {
  const ranAtBase = await countBaseTests(context);
  if (ran >= ranAtBase) return;
  context.log.note(`${plural(ran, "test")} ran here, and ${ranAtBase} at the base`);
  record(context, { flags: [{ flag: "fewer-tests", paths: [] }] });
}

async function measureCoverage(context: CandidateContext, command: string): Promise<number | null> {
  const reader = new CoverageReader();
  const { timedOut } = await runCommand(context, command, reader);
  const percent = timedOut ? undefined : reader.percent();
  if (percent === undefined) context.log.note("the coverage command gave no percentage");
  return percent ?? null;
}

function runCommand(context: CandidateContext, command: string, reader: { write(bytes: Buffer): void }) {
  context.log.note(`running ${command}`);
  return runIn(context, command, {
    limit: { ms: context.race.test_timeout_ms },
    onOutput: (bytes) => reader.write(bytes),
  });
}

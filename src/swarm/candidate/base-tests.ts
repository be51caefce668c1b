// How many tests run at the base. The first green candidate counts them for all.
import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { deleteFile } from "../../base/files.ts";
import { unlessLocked, withLock } from "../../base/lock.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { statePath } from "../../worktree/tree/context.ts";
import { TestReader } from "../grading/results.ts";
import { baseTreeNameOf, type Race, swarmPath } from "../records.ts";
import { type CandidateContext, inScratch, runIn } from "./context.ts";

export const baseTestsFormat = recordFormat("record of the base's tests", 1, v.object({ ran: v.number() }));

const WAIT_MS = 100;

export async function countBaseTests(context: CandidateContext): Promise<number> {
  const { repo, race, stop } = context;
  const path = recordPath(repo, race);
  const countOnce = async () => {
    const counted = baseTestsFormat.read(path) ?? { ran: await runBaseTests(context) };
    baseTestsFormat.write(path, counted);
    return counted.ran;
  };
  // Waiting inside the lock could not be stopped.
  for (; ; await delay(WAIT_MS, undefined, { signal: stop })) {
    const lock = statePath(repo, "locks/swarms", `${race.id}-base`);
    const ran = await unlessLocked(withLock(lock, { what: "the base's tests", waitMs: 0 }, countOnce));
    if (ran !== undefined) return ran;
  }
}

export function forgetBaseTests(repo: Repository, race: Race): void {
  deleteFile(recordPath(repo, race));
}

async function runBaseTests(context: CandidateContext): Promise<number> {
  const { race, log } = context;
  log.note("counting the tests at the base");
  const reader = new TestReader();
  const run = { limit: { ms: race.test_timeout_ms }, onOutput: (bytes: Buffer) => reader.write(bytes), unlogged: true };
  await inScratch(context, baseTreeNameOf(race), race.base.commit, (scratch) =>
    runIn(scratch, race.test_command, run),
  ).catch((error: unknown) => {
    const { code, message, hint } = toRimzError(error);
    throw new RimzError(code, `the tests at the base could not be counted: ${message}`, hint);
  });
  reader.end();
  return reader.ran;
}

function recordPath(repo: Repository, race: Race): string {
  return swarmPath(repo, race.id, "base.json");
}

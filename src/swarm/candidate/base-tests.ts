// How many tests run at the base. The first green candidate counts them for all, in a tree that lasts for that one run.
import { setTimeout as delay } from "node:timers/promises";
import * as v from "valibot";
import { RimzError, toRimzError } from "../../base/errors.ts";
import { deleteFile } from "../../base/files.ts";
import { unlessLocked, withLock } from "../../base/lock.ts";
import { recordFormat } from "../../base/records.ts";
import type { Repository } from "../../git/repository.ts";
import { removeTree } from "../../worktree/remove/remove.ts";
import { statePath } from "../../worktree/tree/context.ts";
import { readable, type Tree, treeNamed } from "../../worktree/tree/trees.ts";
import { forgetSaved } from "../../worktree/undo/expiry.ts";
import { listSaved } from "../../worktree/undo/records.ts";
import { TestReader } from "../grading/results.ts";
import { baseTreeNameOf, type Race, swarmPath } from "../records.ts";
import { type CandidateContext, createSwarmTree, runIn } from "./context.ts";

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

/** There is one only during the run, or after a run that was killed. */
export function baseTreeOf(repo: Repository, race: Race): Tree | undefined {
  const tree = treeNamed(repo, baseTreeNameOf(race));
  return tree && readable(tree);
}

async function runBaseTests(context: CandidateContext): Promise<number> {
  const { repo, race, log } = context;
  log.note("counting the tests at the base");
  const abandoned = baseTreeOf(repo, race);
  if (abandoned) await removeTree(context, abandoned, { force: true });
  const { tree, release } = await createSwarmTree(context, race, baseTreeNameOf(race)).catch((error: unknown) => {
    const { code, message, hint } = toRimzError(error);
    throw new RimzError(code, `the tests at the base could not be counted: ${message}`, hint);
  });
  const reader = new TestReader();
  try {
    await runIn({ ...context, tree }, race.test_command, {
      limit: { ms: race.test_timeout_ms },
      onOutput: (bytes) => reader.write(bytes),
      unlogged: true,
    });
  } finally {
    release();
    await discard(context, tree);
  }
  reader.end();
  return reader.ran;
}

/** Only the hook and the tests have written there, so there is nothing to restore. */
async function discard(context: CandidateContext, tree: Tree): Promise<void> {
  const removal = await removeTree(context, tree, { force: true, requested: true });
  if (removal.outcome === "kept") return;
  await forgetSaved(
    context,
    listSaved(context).filter(({ id }) => id === removal.restoreId),
  );
}

function recordPath(repo: Repository, race: Race): string {
  return swarmPath(repo, race.id, "base.json");
}

// Ends a tree's own panes and unattended runs ahead of a forced removal or reset, so that no agent is left without it.
import { setTimeout as delay } from "node:timers/promises";
import { entryAt } from "../../base/files.ts";
import {
  endProcessTree,
  identify,
  INTERRUPT_GRACE_MS,
  mayBeAlive,
  ownLineage,
  sendSignal,
} from "../../base/processes.ts";
import { describeHolders } from "../gate/reasons.ts";
import type { Context } from "../tree/context.ts";
import { type RecordedHolder, recordedHolders } from "../tree/holders.ts";
import type { Tree } from "../tree/trees.ts";

/** An agent that quits leaves a shell in its pane, which takes another round. */
const ROUNDS = 3;
/** For the room to close a pane whose program has ended, and to end what that left running. */
const RELEASE_MS = 3000;

/** The caller's own pane is spared, and so is any process that rimz did not start. */
export async function stopHolders({ reporter }: Context, tree: Tree): Promise<void> {
  const callers = ownLineage();
  for (let round = 0; round < ROUNDS; round++) {
    const holders = recordedHolders(tree.adminDir).filter(
      ({ pid, kind, unseenRecord }) => kind && !unseenRecord && !callers.has(pid),
    );
    if (holders.length === 0) return;
    if (round === 0)
      reporter.warn(`tree \`${tree.name}\` is in use by ${describeHolders(holders)}; stopping that first`);
    await Promise.all(holders.map(stop));
  }
}

async function stop({ pid, kind, record }: RecordedHolder): Promise<void> {
  const holder = identify(pid);
  // A run passes the signal on, and then still has an answer to give its caller.
  if (kind === "run") sendSignal(pid, "SIGTERM");
  else await endProcessTree(pid, { firstSignal: "SIGHUP" });

  const deadline = Date.now() + RELEASE_MS + (kind === "run" ? INTERRUPT_GRACE_MS : 0);
  while (entryAt(record) && Date.now() < deadline) await delay(10);
  if (entryAt(record) && mayBeAlive(holder)) await endProcessTree(pid, { graceMs: 0 });
}

// After a landing: the landed trees go through the gate, and the agents of the others are told why not.

import pLimit from "p-limit";
import { hasCode, messageOf } from "../base/errors.ts";
import { someOf } from "../base/text.ts";
import { isLocal } from "../git/branches.ts";
import { shortRef } from "../git/queries.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { reclaimTree, removalsAtOnce } from "../worktree/reclaim.ts";
import type { Context } from "../worktree/tree/context.ts";
import type { Left } from "./outcome.ts";
import { closePanes, isHeldByIdlePanes, panesOf, type RoomPane, tellAgent } from "./panes.ts";
import type { Route } from "./route.ts";

export interface AfterOptions {
  keep?: boolean | undefined;
  /** First closes the idle panes of a landed tree. Without it, a user who is there is asked. */
  close?: boolean | undefined;
  handBack?: boolean | undefined;
}

/** Adds to the outcomes, and never throws: the work has landed, and its user must hear of that. */
export async function afterLanding(
  context: Context,
  outcomes: Left[],
  routes: Route[],
  { keep, close, handBack }: AfterOptions,
): Promise<void> {
  const { reporter } = context;
  const attempt = (left: Left, step: () => Promise<unknown>) =>
    step().catch((error: unknown) => hasCode(error, "NOT_FOUND") || reporter.warn(`${left.name}: ${messageOf(error)}`));
  const held = new Map<Left, TreeReport>();
  async function reclaim(landed: Left): Promise<void> {
    reporter.step(`reclaiming ${landed.name}`);
    const result = await reclaimTree(context, landed.tree);
    const blockers = result.outcome === "kept" ? result.blockers : [];
    if (result.outcome === "kept") held.set(landed, result.report);
    landed.reclaimed = result.outcome !== "kept";
    landed.reason = blockers.length > 0 ? `it ${blockers.map(({ detail }) => detail).join(", and ")}` : null;
    const { head, target } = routes.find(({ tree }) => tree === landed.tree)!;
    const awaitsPush = !isLocal(target.ref) && result.report.head === head && result.report.state === "unlanded";
    if (awaitsPush) landed.reason = `it is not on ${shortRef(target.ref)} yet`;
    landed.next = awaitsPush ? `rimz land ${landed.name} --push` : (blockers[0]?.fix ?? null);
  }

  const limit = pLimit(removalsAtOnce(context));
  const landed = keep ? [] : outcomes.filter(({ outcome }) => outcome === "landed");
  await Promise.all(landed.map((one) => limit(() => attempt(one, () => reclaim(one)))));

  const look = () => panesOf(context).catch(() => []);
  const idleAmong = (panes: RoomPane[]) =>
    [...held].flatMap(([one, report]) => (isHeldByIdlePanes(one.tree, report, panes) ? one : []));
  const offered = held.size > 0 ? idleAmong(await look()) : [];
  const question = `Close the idle panes of ${someOf(offered.map(({ name }) => name))}, whose work has landed?`;
  if (offered.length > 0 && (close || (await reporter.confirm?.(question)))) {
    // An agent may have set to work while the question was open.
    const panes = await look();
    for (const one of idleAmong(panes).filter((idle) => offered.includes(idle)))
      await attempt(one, () => closePanes(one.tree, panes).then(() => reclaim(one)));
  } else for (const one of offered) one.next = "rimz worktree sweep --close";

  for (const left of handBack ? outcomes : []) {
    const { tree, advice } = left;
    if (!advice) continue;
    await attempt(left, async () => (left.handedBack = (await tellAgent(tree, await look(), advice)) ?? null));
    if (!left.handedBack) reporter.warn(`${left.name} has no live agent to hand it back to`);
  }
}

import type { BranchFate } from "../gate/branch.ts";
import { inUse, unknown } from "../gate/reasons.ts";
import { type TreeReport, withKeeps } from "../gate/report.ts";
import { resolveBase } from "../register/base.ts";
import { assessToDestroy, blockersOf, type Kept } from "../remove/remove.ts";
import { withTreeLock } from "../remove/tree-lock.ts";
import type { Context } from "../tree/context.ts";
import { checkLeaseHolder, checkLeaseId, dropLease } from "../tree/leases.ts";
import { reread, type Tree } from "../tree/trees.ts";
import { resetSlot } from "./reset.ts";
import { slotKeeps } from "./slots.ts";

export interface ReturnOptions {
  /** Resets the slot whatever it holds. Its work is saved for `restore`. */
  force?: boolean;
  ifLeaseId?: string | undefined;
  ifLeaseHolder?: string | undefined;
  /** Nobody asked for this return, so a live lease and every process in the slot keep it. */
  automatic?: boolean;
}

export interface Returned {
  outcome: "returned";
  report: TreeReport;
  branch: BranchFate | null;
  saved: string[];
  /** Whether `restore` has something to bring back. */
  restorable: boolean;
}

export function returnSlot(
  context: Context,
  slot: Tree,
  { force = false, ifLeaseId, ifLeaseHolder, automatic }: ReturnOptions = {},
): Promise<Returned | Kept> {
  return withTreeLock(context, slot.name, async () => {
    const tree = reread(slot);
    checkLeaseId(tree, ifLeaseId);
    checkLeaseHolder(tree, ifLeaseHolder);
    const assessment = await assessToDestroy(context, tree, { ignoreCaller: !automatic, force });
    const { report, inventory } = assessment;
    const blockers = blockersOf(assessment, { force, leaseId: automatic ? undefined : report.lease?.id }).filter(
      (keep) => slotKeeps(assessment).includes(keep),
    );
    if (blockers.length > 0) return { outcome: "kept", report, blockers };
    if (!inventory || report.condition !== "intact") {
      return {
        outcome: "kept",
        report,
        blockers: unknown("is too damaged to be reset", `clear it with \`rimz worktree remove ${tree.name} --force\``),
      };
    }

    for (const { detail } of inUse(report.holders))
      context.reporter.warn(`tree \`${tree.name}\` ${detail}; resetting it anyway`);
    const base = await resolveBase(context, { noFetch: true });
    const reset = await resetSlot(context, { ...assessment, inventory }, base, {
      kind: "reset",
      force,
      include: tree.marker.include,
    });
    if ("keeps" in reset) return { outcome: "kept", report: withKeeps(report, reset.keeps), blockers: reset.keeps };
    const { branch, saved } = reset;
    dropLease(tree);
    return { outcome: "returned", report, branch, saved: saved ?? [], restorable: saved !== null };
  });
}

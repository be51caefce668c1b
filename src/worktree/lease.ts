// Leasing and releasing a tree on the user's word.
import { RimzError } from "../base/errors.ts";
import { withTreeLock } from "./remove/tree-lock.ts";
import type { Context } from "./tree/context.ts";
import {
  checkLeaseId,
  describeLease,
  dropLease,
  hasExpired,
  type Lease,
  type LeaseTerms,
  readLease,
  writeLease,
} from "./tree/leases.ts";
import { reread, type Tree } from "./tree/trees.ts";

/** Leases a tree that has no live lease. With `ifLeaseId` it renews that lease instead. */
export function leaseTree(
  context: Context,
  tree: Tree,
  terms: LeaseTerms & { ifLeaseId?: string | undefined },
): Promise<Lease> {
  return withTreeLock(context, tree.name, async () => {
    const current = readLease(reread(tree));
    checkLeaseId(tree, terms.ifLeaseId);
    if (current && terms.ifLeaseId !== undefined)
      return writeLease(tree, { ...terms, holder: terms.holder ?? current.holder ?? undefined }, current.id);
    if (!current || hasExpired(current)) return writeLease(tree, terms);
    const hint = `renew it with --if-lease-id, or end it with \`rimz worktree release ${tree.name}\``;
    throw new RimzError("LEASE_MISMATCH", `tree \`${tree.name}\` is already ${describeLease(current)}`, hint);
  });
}

/** Ends a tree's lease, and returns it if there was one. */
export function releaseTree(context: Context, tree: Tree, ifLeaseId?: string): Promise<Lease | undefined> {
  return withTreeLock(context, tree.name, async () => {
    const lease = readLease(reread(tree));
    checkLeaseId(tree, ifLeaseId);
    dropLease(tree);
    return lease;
  });
}

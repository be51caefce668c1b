// A lease holds a tree with no process in it. It outlives whoever took it.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../../base/errors.ts";
import { recordFormat } from "../../base/records.ts";
import type { Tree } from "./trees.ts";

export const LEASE_FILE = "rimz-lease.json";

const Time = v.pipe(v.string(), v.isoTimestamp());
const LeaseSchema = v.object({
  id: v.string(),
  holder: v.nullable(v.string()),
  leasedAt: Time,
  expiresAt: v.nullable(Time),
});

export type Lease = v.InferOutput<typeof LeaseSchema>;

export const leaseFormat = recordFormat("lease", 1, LeaseSchema);

export interface LeaseTerms {
  holder?: string | undefined;
  ttlMs?: number | undefined;
}

type Leasable = Pick<Tree, "name" | "adminDir">;

/** The tree's lease, expired or not. Throws if the record cannot be read. */
export function readLease({ adminDir }: Leasable): Lease | undefined {
  return leaseFormat.read(join(adminDir, LEASE_FILE));
}

export function hasExpired({ expiresAt }: Lease): boolean {
  return expiresAt !== null && Date.parse(expiresAt) <= Date.now();
}

export function describeLease(lease: Lease): string {
  const end = lease.expiresAt ? `until ${lease.expiresAt}` : "until it is released";
  return `leased${lease.holder ? ` to ${lease.holder}` : ""} ${end}`;
}

export function checkLeaseId(tree: Leasable, id: string | undefined): void {
  if (id !== undefined && readLease(tree)?.id !== id) throw mismatch(tree, `held by the lease \`${id}\``);
}

export function checkLeaseHolder(tree: Leasable, holder: string | undefined): void {
  if (holder !== undefined && readLease(tree)?.holder !== holder) throw mismatch(tree, `leased to \`${holder}\``);
}

function mismatch({ name }: Leasable, expected: string): RimzError {
  const hint =
    "that lease has ended, and the tree may now be someone else's; `rimz worktree list --json` shows the current one";
  return new RimzError("LEASE_MISMATCH", `tree \`${name}\` is not ${expected}`, hint);
}

export function writeLease(
  { adminDir }: Leasable,
  { holder, ttlMs }: LeaseTerms,
  id = Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString("hex"),
): Lease {
  const now = Date.now();
  const lease = {
    id,
    holder: holder ?? null,
    leasedAt: new Date(now).toISOString(),
    expiresAt: ttlMs ? new Date(now + ttlMs).toISOString() : null,
  };
  leaseFormat.write(join(adminDir, LEASE_FILE), lease);
  return lease;
}

export function dropLease({ adminDir }: Leasable): void {
  rmSync(join(adminDir, LEASE_FILE), { force: true });
}

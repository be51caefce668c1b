import { parseDuration } from "../../base/duration.ts";
import type { LeaseTerms } from "../../worktree/leases.ts";
import type { Flag, FlagValues } from "../command.ts";

export const LEASE_FLAGS = {
  ttl: { describe: "Let the lease expire after this long, such as 30m", value: "DURATION" },
  holder: { describe: "Record who holds it", value: "NAME" },
} as const satisfies Record<string, Flag>;

export function leaseTerms({ ttl, holder }: FlagValues<typeof LEASE_FLAGS>): LeaseTerms {
  return { holder, ttlMs: ttl === undefined ? undefined : parseDuration(ttl, "--ttl") };
}

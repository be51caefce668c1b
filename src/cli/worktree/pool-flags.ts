import { parseDuration } from "../../base/duration.ts";
import type { SlotRequest } from "../../worktree/pool/get.ts";
import type { LeaseTerms } from "../../worktree/tree/leases.ts";
import type { Flag, FlagValues } from "../command.ts";

export const LEASE_FLAGS = {
  ttl: { describe: "Let the lease expire after this long, such as 30m", value: "DURATION" },
  holder: { describe: "Record who holds it", value: "NAME" },
} as const satisfies Record<string, Flag>;

export function leaseTerms({ ttl, holder }: FlagValues<typeof LEASE_FLAGS>): LeaseTerms {
  return { holder, ttlMs: ttl === undefined ? undefined : parseDuration(ttl, "--ttl") };
}

export const SLOT_FLAGS = {
  base: { describe: "Reset the slot to this: head, fresh or any ref", value: "REF", complete: "branch" },
  branch: { describe: "Start this new branch in the slot", value: "BRANCH" },
  "no-fetch": { describe: "Use the refs already here" },
} as const satisfies Record<string, Flag>;

export function slotRequest({ base, branch, "no-fetch": noFetch }: FlagValues<typeof SLOT_FLAGS>): SlotRequest {
  return { base, branch, noFetch };
}

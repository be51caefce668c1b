import { parseDuration } from "../base/duration.ts";
import { RimzError } from "../base/errors.ts";
import { ISOLATION_MODES } from "../config/tables/isolation.ts";
import type { IsolationFlags } from "../sandbox/choice.ts";
import type { SlotRequest } from "../worktree/pool/get.ts";
import type { TreeRequest } from "../worktree/register/plan.ts";
import type { LeaseTerms } from "../worktree/tree/leases.ts";
import type { Flag, FlagValues } from "./command.ts";

/** The flags that shape a new tree, shared by `worktree new` and the launches. */
export const TREE_FLAGS = {
  base: { describe: "Branch from this: head, fresh or any ref", value: "REF", complete: "branch" },
  branch: { describe: "Name the new branch", value: "BRANCH" },
  checkout: { describe: "Check out this existing branch instead of making one", value: "BRANCH", complete: "branch" },
  "from-pr": { describe: "Check out this pull request", value: "N|URL" },
  "trust-pr": { describe: "Give a stranger's pull request your seeds, links and created hook" },
  "no-fetch": { describe: "Use the refs already here" },
  "dry-run": { describe: "Print the plan and change nothing" },
} as const satisfies Record<string, Flag>;

export function treeRequest(name: string | undefined, flags: FlagValues<typeof TREE_FLAGS>): TreeRequest {
  const { base, branch, checkout, "trust-pr": trustPr, "no-fetch": noFetch, "dry-run": dryRun } = flags;
  return { name, base, branch, checkout, trustPr, noFetch, dryRun };
}

export const ISOLATION_FLAGS = {
  isolation: {
    describe: "Confine what runs to its tree: host, sandbox or docker",
    value: "MODE",
    complete: ISOLATION_MODES,
  },
  template: { describe: "The container template, for docker isolation", value: "NAME", complete: "template" },
  firewall: { describe: "Let confined programs reach only the allowed hosts" },
  "no-firewall": { describe: "Let confined programs reach other hosts too" },
} as const satisfies Record<string, Flag>;

export function isolationFlags(flags: FlagValues<typeof ISOLATION_FLAGS>): IsolationFlags {
  const { isolation: mode, template, firewall, "no-firewall": noFirewall } = flags;
  if (firewall && noFirewall)
    throw new RimzError("USAGE", "--firewall and --no-firewall do not go together", "leave one out");
  return { mode, template, firewall: firewall || (noFirewall ? false : undefined) };
}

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

import { parseDuration } from "../base/duration.ts";
import { RimzError } from "../base/errors.ts";
import { entryAt, readText } from "../base/files.ts";
import { ISOLATION_MODES } from "../config/tables/isolation.ts";
import type { IsolationFlags } from "../sandbox/choice.ts";
import type { SlotRequest } from "../worktree/pool/get.ts";
import type { SetupRequest, TreeRequest } from "../worktree/register/plan.ts";
import { linesOf } from "../worktree/seed/manifest.ts";
import type { LeaseTerms } from "../worktree/tree/leases.ts";
import type { Flag, FlagValues } from "./command.ts";

const SETUP_FLAGS = {
  "include-file": { describe: "Seed by this list in place of .worktreeinclude", value: "FILE", complete: "path" },
  "no-sync": { describe: "Install no dependencies this time" },
} as const satisfies Record<string, Flag>;

function setupRequest({ "include-file": file, "no-sync": noSync }: FlagValues<typeof SETUP_FLAGS>): SetupRequest {
  if (file === undefined) return { noSync };
  const text = entryAt(`${file}/`)?.isDirectory() ? undefined : readText(file);
  if (text !== undefined) return { include: linesOf(text), noSync };
  throw new RimzError(
    "USAGE",
    `--include-file: there is no file \`${file}\``,
    "name a file of patterns, one to a line",
  );
}

/** The flags that shape a new tree, shared by `worktree new` and the launches. */
export const TREE_FLAGS = {
  base: { describe: "Branch from this: head, fresh, any ref or a tree", value: "REF", complete: "base" },
  branch: { describe: "Name the new branch", value: "BRANCH" },
  checkout: { describe: "Check out this existing branch instead of making one", value: "BRANCH", complete: "branch" },
  "from-pr": { describe: "Check out this pull request", value: "N|URL" },
  "trust-pr": { describe: "Give a stranger's pull request your seeds, links and created hook" },
  carry: { describe: "Copy the main checkout's uncommitted work into the new tree" },
  ...SETUP_FLAGS,
  "no-fetch": { describe: "Use the refs already here" },
  "dry-run": { describe: "Print the plan and change nothing" },
} as const satisfies Record<string, Flag>;

export function treeRequest(name: string | undefined, flags: FlagValues<typeof TREE_FLAGS>): TreeRequest {
  const { base, branch, checkout, "trust-pr": trustPr, "no-fetch": noFetch, "dry-run": dryRun } = flags;
  if (flags.carry && flags["from-pr"] !== undefined)
    throw new RimzError("USAGE", "--carry and --from-pr do not go together", "leave one out");
  return { name, base, branch, checkout, trustPr, noFetch, dryRun, carry: flags.carry, ...setupRequest(flags) };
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
  base: { describe: "Reset the slot to this: head, fresh, any ref or a tree", value: "REF", complete: "base" },
  branch: { describe: "Start this new branch in the slot", value: "BRANCH" },
  ...SETUP_FLAGS,
  "no-fetch": { describe: "Use the refs already here" },
} as const satisfies Record<string, Flag>;

export function slotRequest(flags: FlagValues<typeof SLOT_FLAGS>): SlotRequest {
  return { base: flags.base, branch: flags.branch, noFetch: flags["no-fetch"], ...setupRequest(flags) };
}

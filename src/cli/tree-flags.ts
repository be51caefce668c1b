import type { TreeRequest } from "../worktree/register/plan.ts";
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
  root: { describe: "Use the repository at this path", value: "DIR", complete: "path" },
} as const satisfies Record<string, Flag>;

export function treeRequest(name: string | undefined, flags: FlagValues<typeof TREE_FLAGS>): TreeRequest {
  const { base, branch, checkout, "trust-pr": trustPr, "no-fetch": noFetch, "dry-run": dryRun } = flags;
  return { name, base, branch, checkout, trustPr, noFetch, dryRun };
}

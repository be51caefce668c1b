import type { Checkout } from "../../git/queries.ts";
import type { IsolationChoice } from "../../sandbox/choice.ts";
import type { Conflict, Landing } from "../proof/judge.ts";
import type { DependencyState } from "../sync/state.ts";
import type { Holder } from "../tree/holders.ts";
import type { Lease } from "../tree/leases.ts";
import type { Condition, ListedTree } from "../tree/trees.ts";
import { type Keep, KEEP_REASONS, type KeepReason } from "./reasons.ts";

/** What the gate found out about a tree. */
export interface TreeReport extends Omit<Landing, "doubt">, Findings {
  name: string;
  path: string;
  branch: string | null;
  head: string | null;
  dirty: boolean;
  removable: boolean;
  keepReasons: KeepReason[];
  keeps: Keep[];
  conflicts: Conflict[];
  pool: boolean;
  port: number | null;
  fromPr: number | null;
  createdAt: string | null;
}

interface Findings {
  condition: Condition;
  holders: Holder[];
  lease: Lease | null;
  isolation: IsolationChoice | null;
  deps: DependencyState | null;
}

/** A report with no reason to keep its tree yet. */
export function reportOn(
  { name, path, marker }: ListedTree,
  checkout: Checkout | undefined,
  { doubt: _doubt, ...landing }: Landing,
  findings: Findings,
) {
  return {
    name,
    path,
    branch: checkout?.branch ?? null,
    head: checkout?.head ?? null,
    ...landing,
    keeps: [],
    ...findings,
    conflicts: [],
    pool: marker?.pool ?? false,
    port: marker?.port ?? null,
    fromPr: marker?.from_pr ?? null,
    createdAt: marker?.created_at ?? null,
  };
}

export function withKeeps(report: Omit<TreeReport, "dirty" | "removable" | "keepReasons">, added: Keep[]): TreeReport {
  const order = Object.keys(KEEP_REASONS);
  const keeps = [...report.keeps, ...added].sort((a, b) => order.indexOf(a.reason) - order.indexOf(b.reason));
  const keepReasons = [...new Set(keeps.map(({ reason }) => reason))];
  const removable = keeps.length === 0 && !report.pool;
  return { ...report, dirty: keepReasons.includes("dirty"), removable, keepReasons, keeps };
}

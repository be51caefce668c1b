// Trees as the JSON shows them. Each field is named here, so that a change inside the gate never reaches a script.
import { pick } from "../../base/records.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import type { Sweep, SweptTree } from "../../worktree/reclaim.ts";

export function rowOf({ isolation, ...report }: TreeReport) {
  return {
    ...pick(report, "name", "path", "branch", "head", "state", "empty", "target", "ahead", "proof"),
    ...pick(report, "dirty", "removable", "keepReasons", "keeps", "condition", "holders", "lease"),
    isolation: isolation && pick(isolation, "mode", "template", "firewall", "engine"),
    ...pick(report, "deps", "conflicts", "pool", "port", "fromPr", "createdAt"),
  };
}

export function removedRowOf(tree: SweptTree) {
  return { ...rowOf(tree), ...pick(tree, "saved", "unsaved", "restorable", "branchFate", "teardown", "bytes") };
}

export function withRows<T extends Sweep>(sweep: T) {
  const kept = sweep.kept.map((tree) => ({ ...rowOf(tree), ...pick(tree, "spared") }));
  return { ...sweep, removed: sweep.removed.map(removedRowOf), kept, freed: sweep.freed.map(rowOf) };
}

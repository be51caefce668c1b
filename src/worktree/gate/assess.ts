// The gate's one assessment. Listing shows it, and everything that deletes or resets obeys it.
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { messageOf } from "../../base/errors.ts";
import { ownLineage } from "../../base/processes.ts";
import { type Checkout, listCheckouts } from "../../git/queries.ts";
import type { Context } from "../context.ts";
import { type Holder, holdersOf, scanOccupancy } from "../holders.ts";
import { type Conflict, type Judge, type Landing, openJudge, type Work } from "../landing/judge.ts";
import type { Lease } from "../leases.ts";
import { regenerableFolders } from "../regenerable.ts";
import { type Condition, conditionOf, type ListedTree } from "../trees.ts";
import { type Inventory, takeInventory } from "./inventory.ts";
import { findNestedWork } from "./nested.ts";
import { type RawPath, toText } from "./raw-paths.ts";
import * as reasons from "./reasons.ts";
import { type Keep, KEEP_REASONS, type KeepReason } from "./reasons.ts";
import { readStagedOnly, uncommittedPaths } from "./status.ts";
import { workOf } from "./work.ts";

/** A tree as `worktree list --json` shows it. */
export interface Row extends Omit<Landing, "doubt"> {
  name: string;
  path: string;
  branch: string | null;
  head: string | null;
  condition: Condition;
  dirty: boolean;
  removable: boolean;
  keepReasons: KeepReason[];
  keeps: Keep[];
  holders: Holder[];
  lease: Lease | null;
  conflicts: Conflict[];
  pool: boolean;
  port: number | null;
  fromPr: number | null;
  createdAt: string | null;
}

export interface Assessment<T extends ListedTree = ListedTree> {
  tree: T;
  row: Row;
  /** What the landing proof was asked about. Absent without a marker or a commit. */
  work: Work | undefined;
}

export interface AssessOptions {
  /** The caller and its ancestors are not holders, for commands that people run from inside the tree. */
  ignoreCaller?: boolean;
  /** Also fills in `conflicts` among these trees. */
  radar?: boolean;
}

export async function assessTrees<T extends ListedTree>(
  context: Context,
  trees: T[],
  { ignoreCaller, radar }: AssessOptions = {},
): Promise<Assessment<T>[]> {
  if (trees.length === 0) return [];
  const callers = ignoreCaller ? ownLineage() : undefined;
  const occupancy = scanOccupancy(callers);
  const limit = pLimit(availableParallelism() * 2);
  let examined = 0;
  const examine = async (tree: T) => {
    const condition = conditionOf(tree);
    const contents = await examineContents(context, tree, condition);
    context.reporter.step(
      trees.length > 1 ? `checking trees (${++examined}/${trees.length})` : `checking ${tree.name}`,
    );
    return { condition, keeps: [...contents.keeps, ...reasons.broken(tree, condition)] };
  };

  const [judge, checkouts] = await Promise.all([openJudge(context.repo), listCheckouts(context.repo)]);
  try {
    const byPath = new Map(checkouts.map((checkout) => [checkout.path, checkout]));
    const assessments = await Promise.all(
      trees.map(async (tree) => {
        const checkout = byPath.get(tree.path);
        const work = workOf(tree, checkout);
        const [landing, found] = await Promise.all([work ? judge.landing(work) : unjudged(tree), limit(examine, tree)]);
        const holders = holdersOf(tree, occupancy).filter(({ pid }) => !callers?.has(pid));
        return { tree, work, row: rowOf(tree, checkout, landing, { ...found, holders }) };
      }),
    );
    if (radar) await addConflicts(judge, assessments);
    return assessments;
  } finally {
    judge.close();
  }
}

export async function assessTree<T extends ListedTree>(
  context: Context,
  tree: T,
  options?: AssessOptions,
): Promise<Assessment<T>> {
  const [assessment] = await assessTrees(context, [tree], options);
  return assessment!;
}

/** What the tree's files hold, and the reasons that they give to keep it. `alsoIn` names repositories found by a deeper search. */
export async function examineContents(
  { repo, config }: Context,
  tree: ListedTree,
  condition: Condition,
  alsoIn: RawPath[] = [],
): Promise<{ inventory?: Inventory; keeps: Keep[] }> {
  const isRegenerable = regenerableFolders(config);
  try {
    const inventory =
      condition === "missing"
        ? { ...(await readStagedOnly(tree)), precious: [], repositories: [] }
        : await takeInventory(tree, isRegenerable);
    inventory.repositories = [...new Set([...inventory.repositories, ...alsoIn])];
    const findings = await findNestedWork(repo, tree, inventory.repositories, isRegenerable);
    return {
      inventory,
      keeps: [
        ...reasons.operation(tree),
        ...reasons.dirty(tree, uncommittedPaths(inventory).map(toText)),
        ...reasons.nested(findings),
      ],
    };
  } catch (error) {
    return {
      keeps: [
        ...reasons.operation(tree),
        ...reasons.unknown(`cannot be examined: ${messageOf(error)}`, "fix that, and try again"),
      ],
    };
  }
}

/** The row with these reasons added. */
export function withKeeps(row: Row, added: Keep[]): Row {
  const order = Object.keys(KEEP_REASONS);
  const keeps = [...row.keeps, ...added].sort((a, b) => order.indexOf(a.reason) - order.indexOf(b.reason));
  const keepReasons = [...new Set(keeps.map(({ reason }) => reason))];
  return {
    ...row,
    dirty: keepReasons.includes("dirty"),
    removable: keeps.length === 0 && !row.pool,
    keepReasons,
    keeps,
  };
}

function rowOf(
  tree: ListedTree,
  checkout: Checkout | undefined,
  landing: Landing,
  found: { condition: Condition; keeps: Keep[]; holders: Holder[] },
): Row {
  const { name, path, marker } = tree;
  const { state, empty, proof, target, ahead } = landing;
  const { lease, keeps: leaseKeeps } = reasons.leased(tree);
  const row: Row = {
    name,
    path,
    branch: checkout?.branch ?? null,
    state,
    empty,
    dirty: false,
    removable: false,
    keepReasons: [],
    holders: found.holders,
    proof,
    keeps: [],
    head: checkout?.head ?? null,
    target,
    ahead,
    condition: found.condition,
    lease,
    conflicts: [],
    pool: marker?.pool ?? false,
    port: marker?.port ?? null,
    fromPr: marker?.from_pr ?? null,
    createdAt: marker?.created_at ?? null,
  };
  return withKeeps(row, [
    ...reasons.inUse(found.holders),
    ...leaseKeeps,
    ...reasons.locked(tree, checkout?.locked),
    ...found.keeps,
    ...(marker ? reasons.notLanded(tree, landing) : []),
    ...reasons.incomplete(tree),
  ]);
}

function unjudged({ marker }: ListedTree): Landing {
  return {
    state: "unknown",
    empty: false,
    target: null,
    ahead: 0,
    proof: null,
    doubt: marker ? "its HEAD names no commit" : "its marker cannot be read",
  };
}

async function addConflicts(judge: Judge, assessments: Assessment[]): Promise<void> {
  const conflicts = await judge.conflicts(
    assessments.flatMap(({ tree, work }) => (work ? { name: tree.name, work } : [])),
  );
  for (const { row } of assessments) row.conflicts = conflicts.get(row.name) ?? [];
}

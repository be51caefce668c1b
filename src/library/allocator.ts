import { RimzError, toRimzError } from "../base/errors.ts";
import { withLock } from "../base/lock.ts";
import { branchRef, commitOf, currentBranch } from "../git/queries.ts";
import { withTree } from "../worktree/create/create.ts";
import { previewTree } from "../worktree/create/preview.ts";
import { inUse, leased, refusal } from "../worktree/gate/reasons.ts";
import { nameTaken, type TreeRequest } from "../worktree/register/plan.ts";
import { removeTree } from "../worktree/remove/remove.ts";
import { type Context, statePath } from "../worktree/tree/context.ts";
import { holdersOf, scanOccupancy } from "../worktree/tree/holders.ts";
import { writeLease } from "../worktree/tree/leases.ts";
import { checkName } from "../worktree/tree/names.ts";
import { listTrees, requireIntact, type Tree, treeNamed } from "../worktree/tree/trees.ts";
import { openQuietly, openTree, proofOptions, refusalOf } from "./open.ts";
import type { AllocationRequest, AllocatorOptions, WorktreeAllocator } from "./types.ts";

/** Hands a tree to each agent of a dispatcher, through the same creation, lease and gate as the command line. */
export function createWorktreeAllocator(options: AllocatorOptions = {}): WorktreeAllocator {
  const { budget = Infinity } = options;

  async function plan({ repo }: Context, { agentName: name, base }: AllocationRequest): Promise<TreeRequest> {
    checkName(name);
    if (treeNamed(repo, name)) return { name };
    const limit = typeof budget === "function" ? await budget() : budget;
    const held = listTrees(repo).filter(({ marker }) => !marker?.pool).length;
    if (held >= limit)
      throw new RimzError(
        "POOL_FULL",
        `the repository has ${held} trees, and the budget is ${limit}`,
        "release one, or raise the budget",
      );
    // An agent that comes back after its tree was parked goes on from its own commits.
    return (await commitOf(repo, branchRef(name))) ? { name, base, checkout: name } : { name, base };
  }

  return {
    async check(request) {
      const warnings: string[] = [];
      try {
        const context = await openQuietly(request.baseCwd, { onWarning: (warning) => warnings.push(warning) }, "read");
        const { action, tree, path } = await previewTree(context, await plan(context, request), { reuse: true });
        if (tree) requireFree(tree);
        if (action === "reuse") warnings.push(`${path} already exists, and will be used as it is`);
        return { ok: true, refusals: [], warnings };
      } catch (error) {
        const { code, message } = toRimzError(error);
        return { ok: false, refusals: [{ code, message }], warnings };
      }
    },

    async allocate(request) {
      const context = await openQuietly(request.baseCwd, options, "change");
      const allocate = async () =>
        withTree(context, await plan(context, request), async (found) => {
          if (!("tree" in found)) throw nameTaken(found);
          const { tree } = found;
          if ("kind" in found) requireFree(tree);
          const { id: leaseId } = writeLease(tree, { holder: request.agentName, ttlMs: request.ttlMs });
          const ref = { gitRoot: context.repo.root, worktree: tree.path, branch: await currentBranch(tree) };
          return { cwd: tree.path, ref, leaseId, port: tree.marker.port };
        });
      // Counting the trees and adding one must be a single step.
      return budget === Infinity
        ? allocate()
        : withLock(statePath(context.repo, "locks/budget"), { what: "the budget", waitMs: 3_600_000 }, allocate);
    },

    async release({ force }, { ref, leaseId }) {
      const { context, tree } = await openTree(ref, options, "change");
      const removal = await removeTree(context, tree, {
        force,
        requested: force,
        leaseId,
        assess: proofOptions(options),
      });
      return removal.outcome === "removed" ? { released: true } : { released: false, ...refusalOf(removal) };
    },
  };
}

function requireFree(tree: Tree): void {
  requireIntact(tree);
  const keeps = [...inUse(holdersOf(tree, scanOccupancy())), ...leased(tree).keeps];
  if (keeps.length > 0) throw refusal(tree.name, keeps, "");
}

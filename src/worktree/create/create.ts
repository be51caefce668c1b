// The one way that a tree comes to be: register and mark it, check it out, seed it, then prepare it.
import { RimzError, toRimzError } from "../../base/errors.ts";
import { branchRef } from "../../git/queries.ts";
import { hookFor, runHook } from "../hooks.ts";
import { checkOut, checkOutSubmodules } from "../register/checkout.ts";
import {
  chooseName,
  draftTree,
  findOccupant,
  type Named,
  nameTaken,
  type Occupant,
  type TreeRequest,
} from "../register/plan.ts";
import { installPushGuard } from "../register/push-guard.ts";
import { registerTree, undoBareRegistration } from "../register/register.ts";
import { withTreeLock } from "../remove/tree-lock.ts";
import { applySeeds } from "../seed/apply.ts";
import { planSeeds, type SeedPlan } from "../seed/plan.ts";
import { raiseSignal } from "../signals.ts";
import { syncDependencies } from "../sync/sync.ts";
import type { Context } from "../tree/context.ts";
import { updateMarker } from "../tree/marker.ts";
import { dashed } from "../tree/names.ts";
import { conditionOf, type Tree } from "../tree/trees.ts";
import { isolateIfConfinedWork, isolateIfPullRequest } from "./early-isolation.ts";

export interface Creation {
  tree: Tree;
  /** The base as it was asked for, which may be a tag or a commit. */
  baseLabel: string;
  seeded: number;
  linked: number;
  hookRan: boolean;
  /** An earlier creation or restore had been interrupted, and this one only finished it. */
  resumed?: true;
}

type Existing = Extract<Occupant, { kind: "ready" | "unmarked" }>;

/** Makes a tree. Throws NAME_TAKEN if there is one of that name. */
export function createTree(context: Context, request: TreeRequest): Promise<Creation> {
  return withTree(context, request, async (found) => {
    if ("kind" in found) throw nameTaken(found);
    return found;
  });
}

/** Calls `use`, under the tree's lock, with the tree that was there under this name or else with a new one. */
export async function withTree<T>(
  context: Context,
  request: TreeRequest,
  use: (found: Creation | Existing) => Promise<T>,
): Promise<T> {
  const named = await chooseName(context, request);
  const result = await withTreeLock(
    context,
    dashed(named.name),
    async () => {
      const found = await findOrCreate(context, named, request);
      // Two launches can draw the same name at the same moment.
      return named.generated && "kind" in found ? undefined : { value: await use(found) };
    },
    request.waitMs,
  );
  return result ? result.value : withTree(context, request, use);
}

async function findOrCreate(context: Context, named: Named, request: TreeRequest): Promise<Creation | Existing> {
  await undoBareRegistration(context, dashed(named.name));
  const occupant = await findOccupant(context, named.name);
  if (occupant.kind === "ready" || occupant.kind === "unmarked") return occupant;
  if (occupant.kind === "nothing") return build(context, named, occupant.path, request);

  const { tree } = occupant;
  const restored = await (await import("../restore/restore.ts")).finishRestore(context, tree);
  if (restored) {
    const { base_branch: branch, base_ref: commit } = restored.marker;
    return { tree: restored, baseLabel: branch ?? commit, seeded: 0, linked: 0, hookRan: false, resumed: true };
  }
  if (tree.marker.phase === "building" || conditionOf(tree) !== "intact") {
    // Files that were cut short cannot be told from edits, so all of it is set aside and made afresh.
    await discard(context, tree);
    return findOrCreate(context, named, request);
  }
  context.reporter.warn(`the creation of ${tree.name} was interrupted; finishing it`);
  const seeds = await applySeeds(context, tree, await planSeeds(context, tree.marker));
  return {
    ...(await finish(context, tree, seeds, tree.marker.base_branch ?? tree.marker.base_ref, request)),
    resumed: true,
  };
}

async function build(context: Context, named: Named, path: string, request: TreeRequest): Promise<Creation> {
  const { marker, start } = await draftTree(context, named, path, request);
  const tree = await registerTree(context, marker, start);
  const seeds = await orRollBack(context, tree, async () => {
    const source = start.adopted && start.branch !== null ? branchRef(start.branch) : start.base.ref;
    await isolateIfConfinedWork(context.repo, tree, source, request.isolation);
    const checkedOut = checkOut(context, tree, start.commit);
    const [plan] = await Promise.all([planSeeds(context, marker), checkedOut]).finally(() => checkedOut);
    await checkOutSubmodules(context, tree);
    if (request.carry) await (await import("./carry.ts")).carryWork(context, tree);
    return applySeeds(context, tree, plan);
  });
  return finish(context, updateMarker(tree, { phase: "preparing" }), seeds, start.base.label, request);
}

async function finish(
  context: Context,
  tree: Tree,
  seeds: SeedPlan,
  baseLabel: string,
  { isolation, noSync }: TreeRequest,
): Promise<Creation> {
  await orRollBack(context, tree, async () => {
    await installPushGuard(context, tree.marker);
    if (!noSync) await syncDependencies(context, tree);
    await isolateIfPullRequest(tree, isolation);
    const failure = await runHook(context, "created", tree);
    if (failure) throw failure;
  });
  const hookRan = Boolean(hookFor(context.config, "created", tree.marker));
  const ready = updateMarker(tree, { phase: "ready" });
  if (!tree.marker.scratch) raiseSignal(context.repo, "worktree.created", [tree.name]);
  return {
    tree: ready,
    baseLabel,
    seeded: seeds.copies.length,
    linked: seeds.links.length,
    hookRan,
  };
}

async function orRollBack<T>(context: Context, tree: Tree, step: () => Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (cause) {
    const { code, message, hint } = toRimzError(cause);
    const outcome = await discard(context, tree).then(
      () => "tree removed",
      (error: unknown) => `rollback failed: ${toRimzError(error).message}`,
    );
    if (code !== "HOOK_FAILED") throw new RimzError(code, message, `${outcome}; ${hint}`);
    throw new RimzError(
      code,
      `${message}\n  ${outcome}; ${hint}`,
      "`rimz config get agents.worktree.hooks.created` shows the command",
    );
  }
}

async function discard(context: Context, tree: Tree): Promise<void> {
  const { discardUnfinished } = await import("../remove/remove.ts");
  await discardUnfinished(context, tree);
}

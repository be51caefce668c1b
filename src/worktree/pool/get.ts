import { setTimeout as delay } from "node:timers/promises";
import { hasCode } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import type { IsolationChoice } from "../../sandbox/choice.ts";
import { withTree } from "../create/create.ts";
import { isolateIfConfinedWork } from "../create/early-isolation.ts";
import { type Entry, type Hold, holdForLaunch } from "../create/enter.ts";
import { assessTree } from "../gate/assess.ts";
import { leased } from "../gate/reasons.ts";
import { type Base, type BaseRequest, resolveBase } from "../register/base.ts";
import type { SetupRequest } from "../register/plan.ts";
import { hasIntent } from "../register/register.ts";
import { requireFreeBranch, requireNoNamesake } from "../register/start.ts";
import { discardUnfinished } from "../remove/remove.ts";
import type { Context } from "../tree/context.ts";
import { treePath } from "../tree/folder.ts";
import { dropLease, type Lease, type LeaseTerms, writeLease } from "../tree/leases.ts";
import { updateMarker } from "../tree/marker.ts";
import { conditionOf, type Tree, treeNamed } from "../tree/trees.ts";
import { recordPreparation } from "./preparation.ts";
import { prepareSlot } from "./prepare.ts";
import { resetSlot } from "./reset.ts";
import { listSlots, poolFull, slotKeeps, slotName, suits } from "./slots.ts";

export interface SlotRequest extends BaseRequest, SetupRequest {
  /** A new branch to check out in the slot. */
  branch?: string | undefined;
  /** How the job will be confined, if it will. */
  isolation?: IsolationChoice | undefined;
}

/** How long to go on waiting for slots that another rimz is returning or sweeping. */
const BUSY_PATIENCE_MS = 10 * 60_000;

/** Leases a slot until it is returned or the lease expires. */
export function getSlot(context: Context, request: SlotRequest & LeaseTerms): Promise<{ tree: Tree; lease: Lease }> {
  return claimSlot(context, request, (tree) => ({ tree, lease: writeLease(tree, request) }));
}

/** Takes a slot for as long as processes hold it. There is no lease, so a crash leaves nothing to wait out. */
export function enterSlot(context: Context, request: SlotRequest & Hold): Promise<Entry & { tree: Tree }> {
  return claimSlot(context, request, async (tree) => ({ ...(await holdForLaunch(context, tree, request)), tree }));
}

/** Finds or makes a slot that is ready at the base, and calls `claim` before anyone else can have it. */
async function claimSlot<T>(context: Context, request: SlotRequest, claim: (tree: Tree) => T | Promise<T>): Promise<T> {
  if (request.branch !== undefined) await requireFreeBranch(context, request.branch);
  const base = await resolveBase(context, request);
  if (request.branch !== undefined) await requireNoNamesake(context, request.branch, request, base);
  const { include, noSync, isolation } = request;
  const findStart = async () => ({ commit: base.commit, branch: null, adopted: false, base });

  for (const deadline = Date.now() + BUSY_PATIENCE_MS; Date.now() < deadline; await delay(50 + Math.random() * 100)) {
    let busy = false;
    const names = candidates(context, request);
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      const claimed = await withTree(
        context,
        { name, pool: true, findStart, include, noSync, isolation, waitMs: 0 },
        async (found) => {
          if (!("tree" in found) || !found.tree.marker.pool) return undefined;
          if (conditionOf(found.tree) === "missing" || !suits(found.tree, request)) {
            if (await clear(context, found.tree)) busy = true;
            return undefined;
          }
          const isNew = !("kind" in found || found.resumed);
          await isolateIfConfinedWork(context.repo, found.tree, base.ref, request.isolation);
          const ready = isNew ? found.tree : await reuse(context, found.tree, base, request);
          if (isNew) await recordPreparation(context, found.tree);
          const failure = ready && !isNew && (await prepareSlot(context, ready, request));
          if (failure) {
            if (!(await clear(context, ready))) throw failure;
            // Made afresh at once, so that a hook that always fails costs one slot and not all of them.
            names.unshift(name);
            return undefined;
          }
          return ready && { value: await claim(await onBranch(ready, request.branch)) };
        },
      ).catch((error: unknown) => {
        if (!hasCode(error, "LOCK_HELD")) throw error;
        busy = true;
      });
      if (claimed) return claimed.value;
    }
    if (!busy) break;
  }
  throw poolFull(listSlots(context.repo));
}

/** The unleased slots that suit the job, then the names that the budget still allows, then the slots to make afresh. */
function candidates({ repo, config }: Context, request: SlotRequest): string[] {
  const slots = listSlots(repo);
  const unleased = slots.filter((slot) => slot.marker && leased(slot).keeps.length === 0);
  const names = unleased.filter((slot) => suits(slot, request)).map(({ name }) => name);
  for (let number = 1, room = config.pool["max-trees"] - slots.length; room > 0; number++) {
    const name = slotName(number);
    if (slots.some((slot) => slot.name === name)) continue;
    // A slot that another caller is making at this moment counts towards the budget; a stranger's folder does not.
    if (entryAt(treePath(repo, config, name)) && !hasIntent(repo, name) && !treeNamed(repo, name)?.marker?.pool)
      continue;
    names.push(name);
    room--;
  }
  return [...new Set([...names, ...unleased.map(({ name }) => name)])];
}

async function reuse(context: Context, tree: Tree, base: Base, { include }: SetupRequest): Promise<Tree | undefined> {
  const assessment = await assessTree(context, tree);
  const { inventory } = assessment;
  if (!inventory || slotKeeps(assessment).length > 0) return undefined;
  dropLease(tree);
  const reset = await resetSlot(context, { ...assessment, inventory }, base, { kind: "refreshed", include });
  return "keeps" in reset ? undefined : reset.tree;
}

/** Removes a slot that cannot be reused, if the gate allows. True if its name is free again. */
async function clear(context: Context, tree: Tree): Promise<boolean> {
  await discardUnfinished(context, tree, { force: false });
  return !treeNamed(context.repo, tree.name);
}

async function onBranch(tree: Tree, branch: string | undefined): Promise<Tree> {
  if (branch === undefined) return tree;
  await tree.git.text(["switch", "--quiet", "--no-track", "--create", branch]);
  return updateMarker(tree, { branch });
}

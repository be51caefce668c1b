import type { Context } from "../worktree/context.ts";
import { resolveBase } from "../worktree/create/base.ts";
import type { TreeRequest } from "../worktree/create/plan.ts";
import { type Preview, previewTree } from "../worktree/create/preview.ts";
import { requireFreeBranch } from "../worktree/create/start.ts";
import { assessTrees } from "../worktree/gate/assess.ts";
import { listSlots, poolFull, slotName, statusOf } from "../worktree/pool/slots.ts";

/** The slot that `--pool` would take at this moment. */
export async function previewSlot(context: Context, request: TreeRequest): Promise<Preview> {
  const { branch = null } = request;
  if (branch !== null) await requireFreeBranch(context, branch);
  const slots = listSlots(context.repo);
  const free = (await assessTrees(context, slots)).find((slot) => statusOf(slot) === "available")?.row;
  if (free) {
    const { label, commit } = await resolveBase(context, { ...request, noFetch: true });
    const steps = ["# reset it to the base, and seed it afresh"];
    return { action: "reuse", name: free.name, path: free.path, branch, base: { ref: label, commit }, steps };
  }

  if (slots.length >= context.config.pool["max-trees"]) throw poolFull(slots);
  let number = 1;
  while (slots.some(({ name }) => name === slotName(number))) number++;
  return { ...(await previewTree(context, { ...request, name: slotName(number) })), branch };
}

import { type Preview, previewTree } from "../../worktree/create/preview.ts";
import { assessTrees } from "../../worktree/gate/assess.ts";
import type { SlotRequest } from "../../worktree/pool/get.ts";
import { listSlots, poolFull, slotName, statusOf, suits } from "../../worktree/pool/slots.ts";
import { resolveBase } from "../../worktree/register/base.ts";
import type { TreeRequest } from "../../worktree/register/plan.ts";
import { requireFreeBranch } from "../../worktree/register/start.ts";
import type { Context } from "../../worktree/tree/context.ts";

/** The slot that `--pool` would take at this moment. */
export async function previewSlot(context: Context, request: TreeRequest & SlotRequest): Promise<Preview> {
  const { branch = null } = request;
  if (branch !== null) await requireFreeBranch(context, branch);
  const slots = listSlots(context.repo);
  const available = (await assessTrees(context, slots)).filter((slot) => statusOf(slot) === "available");
  const isFull = slots.length >= context.config.pool["max-trees"];
  const suitable = available.find(({ tree }) => suits(tree, request));
  const free = (suitable ?? (isFull ? available[0] : undefined))?.report;
  if (free) {
    const { label, commit } = await resolveBase(context, { ...request, noFetch: true });
    const steps = [
      suitable ? "# reset it to the base, and seed it afresh" : "# make it afresh, since it was confined otherwise",
    ];
    return { action: "reuse", name: free.name, path: free.path, branch, base: { ref: label, commit }, steps };
  }

  if (isFull) throw poolFull(slots);
  let number = 1;
  while (slots.some(({ name }) => name === slotName(number))) number++;
  return { ...(await previewTree(context, { ...request, name: slotName(number) })), branch };
}

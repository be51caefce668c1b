import { shortPath } from "../../../base/paths.ts";
import { plural } from "../../../base/text.ts";
import { assessTrees } from "../../../worktree/gate/assess.ts";
import { listSlots, statusOf } from "../../../worktree/pool/slots.ts";
import { describeLease, hasExpired } from "../../../worktree/tree/leases.ts";
import { command } from "../../command.ts";
import { paint } from "../../output.ts";
import { table } from "../../table.ts";
import { stateOf } from "../../worktree/receipts.ts";
import { rowOf } from "../../worktree/row.ts";

export default command({
  summary: "Show each slot, and what holds it",
  examples: [["rimz pool status --json", "Leases and holders, for an orchestrator"]],
  progress: "reading the pool",
  async run({ open }) {
    const context = await open("read", { lenient: true });
    const slots = (await assessTrees(context, listSlots(context.repo))).map((assessment) => ({
      ...rowOf(assessment.report),
      status: statusOf(assessment),
    }));
    const maxTrees = context.config.pool["max-trees"];
    const available = slots.filter(({ status }) => status === "available").length;
    const lines = table(
      ["SLOT", "STATUS", "STATE", "HELD BY", "PATH"],
      slots.map((slot) => {
        const holders = [
          ...(slot.lease && !hasExpired(slot.lease) ? [describeLease(slot.lease)] : []),
          ...slot.holders.map(({ label }) => label),
        ];
        return [
          slot.name,
          [slot.status, slot.status === "available" ? paint.green : paint.yellow],
          stateOf(slot),
          holders.join(", ") || "-",
          shortPath(slot.path),
        ];
      }),
    );
    const summary = `${plural(slots.length, "slot")} of at most ${maxTrees} · ${available} available`;
    return { data: { maxTrees, slots }, text: slots.length > 0 ? `${summary}\n\n${lines}` : summary };
  },
});

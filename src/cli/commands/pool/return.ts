import { EXIT_CODES, RimzError } from "../../../base/errors.ts";
import { entryAt } from "../../../base/files.ts";
import { workingFolder } from "../../../base/working-folder.ts";
import { assessTrees } from "../../../worktree/gate/assess.ts";
import { refusal } from "../../../worktree/gate/reasons.ts";
import type { TreeReport } from "../../../worktree/gate/report.ts";
import { openContext } from "../../../worktree/open.ts";
import { returnSlot } from "../../../worktree/pool/return.ts";
import { findSlot, listSlots } from "../../../worktree/pool/slots.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import { currentTree, type Tree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { aftermath } from "../../worktree/receipts.ts";
import { rowOf } from "../../worktree/row.ts";

export default command({
  summary: "Reset a slot and end its lease, keeping its build output",
  args: {
    slot: { describe: "Its path or name; by default the one you stand in", takes: "optional", complete: "slot" },
  },
  flags: {
    all: { describe: "Return every slot that is out" },
    force: { describe: "Reset it whatever it holds; `worktree restore` can bring that back", alias: "f" },
    "if-lease-id": { describe: "Only if this is still its lease", value: "ID" },
    "if-lease-holder": {
      describe: "Only if it is still leased to this holder; with --all, every such slot",
      value: "NAME",
    },
  },
  examples: [['rimz pool return "$slot" --if-lease-id "$id"', "Never return a slot that is now someone else's"]],
  progress: "returning the slot",
  async run({ args, flags: { all, force, "if-lease-id": ifLeaseId, "if-lease-holder": ifLeaseHolder }, reporter }) {
    if (all && (args.slot !== undefined || ifLeaseId !== undefined))
      throw new RimzError("USAGE", "--all takes no slot and no lease id", "name one slot, or pass --all alone");
    // A slot's path says which repository it is from, so a script can return it from anywhere.
    const context = await openContext(
      args.slot?.includes("/") && entryAt(`${args.slot}/.git`) ? args.slot : workingFolder(),
      reporter,
      "change",
      { lenient: true },
    );

    const returned = [];
    const kept: TreeReport[] = [];
    for (const slot of all ? await slotsThatAreOut(context, ifLeaseHolder) : [namedSlot(context, args.slot)]) {
      const result = await returnSlot(context, slot, { force, ifLeaseId, ifLeaseHolder });
      if (result.outcome === "returned") {
        const { saved, branch: branchFate, restorable } = result;
        returned.push({ name: slot.name, path: slot.path, saved, branchFate, restorable });
        continue;
      }
      const error = refusal(slot.name, result.blockers, force ? "" : "use --force to reset it");
      if (!all) throw error;
      reporter.warn(error.message);
      kept.push(result.report);
    }
    const lines = returned.flatMap((slot) => [`returned ${slot.name}`, ...aftermath(slot)]);
    return {
      data: { returned, kept: kept.map(rowOf) },
      text: lines.join("\n") || "nothing returned",
      exitCode: kept.length > 0 ? EXIT_CODES.TREE_KEPT : 0,
    };
  },
});

function namedSlot({ repo }: Context, ref: string | undefined): Tree {
  const slot = ref === undefined ? currentTree(repo) : findSlot(repo, ref);
  if (slot?.marker.pool) return slot;
  throw new RimzError("USAGE", "`rimz pool return` needs a slot", "give its path or name, or pass --all");
}

async function slotsThatAreOut(context: Context, holder: string | undefined): Promise<Tree[]> {
  const assessments = await assessTrees(context, listSlots(context.repo));
  const asked = assessments.filter(({ report }) => holder === undefined || report.lease?.holder === holder);
  return asked.flatMap(({ tree, report }) => (tree.marker && (report.lease || report.keeps.length > 0) ? tree : []));
}

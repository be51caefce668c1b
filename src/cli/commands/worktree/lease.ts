import { leaseTree } from "../../../worktree/lease.ts";
import { findTree } from "../../../worktree/tree/trees.ts";
import { command } from "../../command.ts";
import { receipt } from "../../output.ts";
import { LEASE_FLAGS, leaseTerms } from "../../tree-flags.ts";
import { nameOrHere, TREE_ARG } from "../../worktree/tree-arg.ts";

export default command({
  summary: "Hold a tree against sweeps, with no process in it",
  args: { name: TREE_ARG },
  flags: { ...LEASE_FLAGS, "if-lease-id": { describe: "Renew the lease that has this id", value: "ID" } },
  examples: [["rimz worktree lease auth --ttl 2h --holder ci", "Keep it for two hours"]],
  async run({ args, flags, open }) {
    const terms = { ...leaseTerms(flags), ifLeaseId: flags["if-lease-id"] };
    const context = await open("change", { lenient: true });
    const tree = await findTree(context.repo, nameOrHere(context.repo, args.name));
    const lease = await leaseTree(context, tree, terms);
    return {
      data: { name: tree.name, path: tree.path, lease },
      text: receipt(`leased ${tree.name}`, [
        ["id", lease.id],
        ["holder", lease.holder],
        ["until", lease.expiresAt ?? `rimz worktree release ${tree.name}`],
      ]),
    };
  },
});

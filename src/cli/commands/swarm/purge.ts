import { RimzError } from "../../../base/errors.ts";
import { plural } from "../../../base/text.ts";
import { findSwarm, listSwarms } from "../../../swarm/find.ts";
import { purgeSwarms } from "../../../swarm/purge.ts";
import { sweptTree } from "../../../worktree/reclaim.ts";
import { command } from "../../command.ts";
import { aftermath } from "../../worktree/receipts.ts";
import { removedRowOf } from "../../worktree/row.ts";

export default command({
  summary: "Remove a swarm's trees, branches and logs; `worktree restore` brings a tree back",
  args: { id: { describe: "Its id, or the start of it", takes: "optional" } },
  flags: { all: { describe: "Every swarm of this repository" } },
  progress: "purging",
  async run({ args: { id }, flags: { all }, open }) {
    if (all === (id !== undefined))
      throw new RimzError("USAGE", "purge takes either a swarm's id or --all", "`rimz swarm list` shows the ids");
    const context = await open("change", { lenient: true });
    const swarms = all ? await listSwarms(context) : [await findSwarm(context, id)];
    const { tasks, removed, left } = await purgeSwarms(context, swarms);

    const rows = removed.map(sweptTree);
    const leftovers = [...left.trees.map((name) => `tree ${name}`), ...left.branches.map((name) => `branch ${name}`)];
    const checked =
      leftovers.length > 0
        ? `left: ${leftovers.join(", ")}; a branch with work that is saved nowhere else is yours to delete`
        : "checked: 0 trees and 0 branches left";
    const lines = [
      ...rows.flatMap((row) => [`removed ${row.name}`, ...aftermath(row)]),
      `purged ${plural(tasks.length, "swarm")}; ${checked}`,
    ];
    return {
      data: { tasks, removed: rows.map(removedRowOf), left },
      text: lines.join("\n"),
      exitCode: leftovers.length > 0 ? 5 : 0,
    };
  },
});

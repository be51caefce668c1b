import { RimzError } from "../../base/errors.ts";
import { recordIsolation } from "../../sandbox/choice.ts";
import { enterTree } from "../../worktree/create/enter.ts";
import { requireFreeBranch } from "../../worktree/register/start.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Race } from "../records.ts";

/** A new tree at the swarm's base, confined as the swarm is. This process holds it until `release`. */
export async function createSwarmTree(context: Context, race: Race, name: string) {
  const entry = await enterTree(context, {
    name,
    holder: "swarm",
    isolation: race.isolation,
    async findStart(branch) {
      await requireFreeBranch(context, branch);
      return { commit: race.base.commit, branch, adopted: false, base: race.base };
    },
  });
  if (!entry?.tree || entry.outcome !== "created")
    throw new RimzError("NAME_TAKEN", `there is already a worktree ${name}`, "try again");
  await recordIsolation(entry.tree.adminDir, race.isolation);
  return { tree: entry.tree, release: entry.release };
}

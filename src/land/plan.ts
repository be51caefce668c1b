// Which trees a landing takes, and why it leaves the others. It only reads.
import { RimzError, toRimzError } from "../base/errors.ts";
import { isAncestor } from "../git/queries.ts";
import { readSeedOrigin } from "../worktree/commit/seed-finder.ts";
import type { Context } from "../worktree/tree/context.ts";
import { conditionOf, type Tree } from "../worktree/tree/trees.ts";
import { type Left, orphaned, skipped } from "./outcome.ts";
import { panesOf, whoIsBusy } from "./panes.ts";
import { finalDestination, findRoutes, ordinaryTrees, refuseFor, requireNoSeeds, type Route } from "./route.ts";

export interface LandingPlan {
  /** The first tree's. Undefined if no tree has anywhere to go. */
  destination: Route["destination"] | undefined;
  /** The names of all the trees, whether they go or are left. */
  order: string[];
  routes: Route[];
  left: Left[];
}

export interface Choice {
  /** `all` is every tree with something to land and no agent at work. */
  trees: Tree[] | "all";
  /** Takes in trees with uncommitted work, which is to be committed first. */
  commit?: boolean | undefined;
  /** Narrows the choice to the work that is approved. */
  isApproved?: ((route: Route) => Promise<boolean>) | undefined;
}

export async function planLanding(context: Context, { trees, commit, isApproved }: Choice): Promise<LandingPlan> {
  const [found, panes, origin] = await Promise.all([
    findRoutes(context, trees === "all" ? ordinaryTrees(context.repo) : trees, { askForge: "never" }),
    panesOf(context),
    readSeedOrigin(context),
  ]);
  const hasWork = ({ proof, report }: Route) => !proof || (commit && report.dirty);
  const approvals = isApproved && (await Promise.all(found.map(async (one) => !("error" in one) && isApproved(one))));
  const unapproved = new Set(found.filter((_, index) => approvals?.[index] === false));
  const chosen = found.filter((one) => {
    if (trees !== "all") return true;
    if (unapproved.has(one)) return false;
    if ("error" in one) return conditionOf(one.tree) === "intact";
    const busy = hasWork(one) && whoIsBusy(one.tree, panes);
    if (busy) context.reporter.warn(`${one.tree.name} is left out: ${busy}`);
    return hasWork(one) && !busy;
  });
  const [destination] = chosen.flatMap((one) => ("error" in one ? [] : finalDestination(one)));

  async function requireReady(route: Route): Promise<void> {
    const { tree, report, proof, pulled } = route;
    const refused = refuseFor(route, ["operation", "unknown", "incomplete"]);
    if (refused) throw refused;
    if (unapproved.has(route))
      throw new RimzError("TREE_KEPT", "it has changed since it was approved", `rimz review ${tree.name}`);
    const { name, ref, commit: tip } = finalDestination(route);
    if (ref !== destination?.ref)
      throw new RimzError("TREE_KEPT", `it lands on ${name}, not ${destination?.name}`, `rimz land ${tree.name}`);
    const dirty = refuseFor(route, ["dirty"]);
    const busy = dirty && whoIsBusy(tree, panes);
    if (busy) throw new RimzError("DIRTY", `${dirty.message}, and ${busy}`, "land it once that is over");
    if (dirty && !commit) throw new RimzError("DIRTY", dirty.message, `rimz land ${tree.name} --commit`);
    if (report.empty && proof && !dirty)
      throw new RimzError("TREE_KEPT", "it has no commits to land", `rimz worktree remove ${tree.name}`);
    if (pulled && !(await isAncestor(context.repo, tip, pulled))) {
      const problem = `it is built on commits of the remote's that ${name} lacks, and ${name} has commits of its own`;
      throw new RimzError("MERGE_CONFLICT", problem, `run \`git pull --rebase\` on ${name}, then land again`);
    }
    if (!proof) await requireNoSeeds(context, route, origin);
  }

  const errors = await Promise.all(
    chosen.map(async (one) => ("error" in one ? one.error : requireReady(one).catch(toRimzError))),
  );
  const plan: LandingPlan = { destination, order: chosen.map(({ tree }) => tree.name), routes: [], left: [] };
  for (const [index, one] of chosen.entries()) {
    const error = errors[index];
    if (error) plan.left.push(skipped(one.tree, error));
    else if ("error" in one) continue;
    else if (one.parent && !plan.routes.includes(one.parent)) plan.left.push(orphaned(one));
    else plan.routes.push(one);
  }
  return plan;
}

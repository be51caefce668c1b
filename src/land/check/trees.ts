// `rimz check`: the check on what each tree's destination would become.
import pLimit from "p-limit";
import { RimzError } from "../../base/errors.ts";
import { shellLine, someOf } from "../../base/text.ts";
import { announce } from "../../room/client.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { buildChain } from "../build/chain.ts";
import { describeConflict, fixCommand } from "../build/rebase.ts";
import { finalDestination, findRoutes, refuseFor, type Route, stackOf, startOf } from "../route.ts";
import { withCheckCommand } from "./command.ts";
import { type CheckStatus, recordLatest } from "./results.ts";
import { checkCommit } from "./run.ts";

export interface TreeCheck {
  names: string[];
  state: "passed" | "failed" | "conflict";
  cached: boolean;
  /** The file with its output. Null for a conflict. */
  log: string | null;
  /** The files that conflict. */
  paths: string[];
  /** The branch that the trees were put on top of. */
  destination: string;
  /** Why it did not pass, and what to do next. */
  reason: string | null;
  next: string | null;
}

export interface CheckOptions {
  /** One check of all the trees at once. */
  together?: boolean | undefined;
  /** Runs it even if these files have a result. */
  again?: boolean | undefined;
}

export async function checkTrees(
  given: Context,
  trees: Tree[],
  { together, again }: CheckOptions = {},
): Promise<TreeCheck[]> {
  const context = await withCheckCommand(given);
  const routes = (await findRoutes(context, trees, { askForge: "never" })).map((route) => {
    if ("error" in route) throw route.error;
    const refused = refuseFor(route, ["operation", "incomplete"], "it was not checked");
    if (refused) throw refused;
    if (route.report.dirty)
      context.reporter.warn(`${route.tree.name} has uncommitted changes, which the check does not see`);
    return route;
  });
  const destinations = new Set(routes.map((route) => finalDestination(route).name));
  if (together && destinations.size > 1)
    throw new RimzError("USAGE", `these trees land on ${[...destinations].join(" and ")}`, "leave out --together");
  const limit = pLimit(context.config.check.jobs);
  const groups = together ? [routes] : routes.map((route) => [route]);
  return Promise.all(groups.map((group) => limit(() => checkRoutes(context, group, again))));
}

/** A stacked tree is checked on top of the trees below it. */
export async function checkRoutes(context: Context, routes: Route[], again = false): Promise<TreeCheck> {
  const destination = finalDestination(routes[0]!);
  const names = routes.map(({ tree }) => tree.name);
  const record = (state: CheckStatus["state"], log?: string) =>
    routes.length === 1 && recordLatest(context, routes[0]!, state, log);
  const unrun = { names, destination: destination.name, cached: false, log: null, paths: [], reason: null, next: null };

  const stacked = [...new Set(routes.flatMap(stackOf))];
  const { links, clashes } = await buildChain(context, stacked, {
    tip: await startOf(context.repo, stacked, destination),
  });
  const [clash] = clashes;
  if (clash) {
    record("conflict");
    await announce(context.repo.root, {
      type: "check.conflict",
      names,
      destination: destination.name,
      paths: clash.paths,
    });
    const { tree } = clash.route;
    const reason = `${tree.name} ${describeConflict(clash, clash.opponents.join(" and ") || destination.name)}`;
    const next =
      clash.opponents.length > 0 ? `rimz land ${clash.opponents.join(" ")}` : fixCommand(tree, clash, destination.name);
    return { ...unrun, state: "conflict", paths: clash.paths, reason, next };
  }
  record("running");
  const commit = links.at(-1)?.commit ?? destination.commit;
  const trees = links.map(({ route }) => route.tree);
  const { passed, cached, log, reason } = await checkCommit(context, {
    commit,
    trees,
    destination,
    label: someOf(names),
    again,
  });
  record(passed ? "passed" : "failed", log);
  if (passed) return { ...unrun, state: "passed", cached, log };
  const next = shellLine(["rimz", "check", ...names, ...(names.length > 1 ? ["--together"] : []), "--again"]);
  return { ...unrun, state: "failed", cached, log, reason, next };
}

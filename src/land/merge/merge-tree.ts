// `worktree merge`: an update and an unchecked landing in one step. The rebase happens out of sight and no checkout
// changes until it has succeeded, so a conflict or a kill during it leaves nothing to undo.
import { RimzError } from "../../base/errors.ts";
import { plural, shellLine } from "../../base/text.ts";
import { branchRef } from "../../git/queries.ts";
import { awaitMerges, withMergeLock } from "../../worktree/fast-forward/journal.ts";
import { recordLanding } from "../../worktree/proof/landings.ts";
import { withTreeLock } from "../../worktree/remove/tree-lock.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { updateMarker } from "../../worktree/tree/marker.ts";
import { reread, type Tree } from "../../worktree/tree/trees.ts";
import { signsCommits } from "../build/commit.ts";
import { describeConflict, fixCommand, rebaseAside } from "../build/rebase.ts";
import { advance, checkedOut, requireMovable, requireNoEdits } from "../destination.ts";
import { findRoutes, refuseFor, requireNoSeeds, type Route } from "../route.ts";

export type MergeOutcome =
  | { outcome: "landed"; branch: string | null; destination: string; head: string; unpushed: string | null }
  | { outcome: "already-landed" | "empty"; branch: string | null; destination: string; head: string }
  | { outcome: "declined" };

export async function mergeTree(context: Context, tree: Tree, { yes = false } = {}): Promise<MergeOutcome> {
  await awaitMerges(context);
  const agreed = yes ? undefined : await mergeableRoute(context, tree);
  if (agreed && !agreed.proof && !(await confirm(context, agreed))) return { outcome: "declined" };
  return withMergeLock(context, () =>
    withTreeLock(context, tree.name, () => mergeLocked(context, reread(tree), agreed)),
  );
}

async function mergeLocked(context: Context, tree: Tree, agreed: Route | undefined): Promise<MergeOutcome> {
  const { repo, reporter } = context;
  const { report, head, destination, landedUpTo, proof } = await mergeableRoute(context, tree);
  const { branch, empty, target } = report;
  if (proof)
    return { outcome: empty ? "empty" : "already-landed", branch, destination: proof.target, head: proof.commit };
  if (agreed && (agreed.proof || agreed.destination.ref !== destination.ref))
    throw new RimzError("NEEDS_CONFIRMATION", "the target has changed since you agreed", "run the merge again");

  reporter.step(`rebasing ${tree.name} onto ${destination.name}`);
  const onto = destination.commit;
  const rebased = await rebaseAside(repo, {
    tree,
    head,
    onto,
    landedUpTo,
    history: "faithful",
    sign: await signsCommits(repo.git),
  });
  if (!("commit" in rebased))
    throw new RimzError(
      "MERGE_CONFLICT",
      `tree \`${tree.name}\` ${describeConflict(rebased, destination.name)}; neither it nor ${destination.name} was changed`,
      `settle it with \`${fixCommand(tree, rebased, destination.name)}\`, then merge again`,
    );

  reporter.step(`advancing ${destination.name}`);
  const { commit } = rebased;
  if (!destination.checkout) await requireMovable(repo, destination, commit);
  const trees = [{ name: tree.name, id: tree.marker.id, head, commit }];
  recordLanding(repo, { destination: destination.ref, from: onto, to: commit, pushed: false, trees });
  await advance(context, tree.name, destination, commit, {
    tree: { checkout: tree.path, ref: branch && branchRef(branch), from: head },
  });
  if (commit !== head) updateMarker(reread(tree), { base_ref: onto });
  return {
    outcome: "landed",
    branch,
    destination: destination.name,
    head: commit,
    unpushed: target === destination.name ? null : target,
  };
}

async function mergeableRoute(context: Context, tree: Tree): Promise<Route> {
  const { repo } = context;
  const route = (await findRoutes(context, [tree], { ignoreCaller: true }))[0]!;
  if ("error" in route) throw route.error;
  const refused = refuseFor(route, ["in-use", "operation", "dirty", "unknown", "incomplete"], "it was not merged");
  if (refused) throw refused;
  if (route.proof) return route;
  const { name } = route.destination;
  const place = checkedOut(route.destination);
  // A try leaves the main checkout's branch in no checkout.
  if (!place && (repo.bare || !route.destination.belongsToMain)) {
    const checkOut = shellLine([
      "git",
      "-C",
      repo.root,
      ...(repo.bare ? ["worktree", "add", name, name] : ["switch", name]),
    ]);
    throw new RimzError(
      "TREE_KEPT",
      `tree \`${tree.name}\` lands on ${name}, which is not checked out`,
      `run \`${checkOut}\` and merge again, or use \`rimz land ${tree.name}\``,
    );
  }
  if (place) await requireNoEdits(place);
  await requireNoSeeds(context, route);
  return route;
}

async function confirm({ reporter }: Context, { report, destination }: Route) {
  const what = `${report.name} (${plural(report.ahead, "commit")}) on ${destination.name}`;
  const where = destination.checkout ? `, checked out at ${destination.checkout}` : "";
  if (reporter.confirm) return reporter.confirm(`Land ${what}${where}?`);
  const again = shellLine(["rimz", "worktree", "merge", report.name, "--yes"]);
  throw new RimzError("NEEDS_CONFIRMATION", `landing ${what} needs confirmation`, `run \`${again}\``);
}

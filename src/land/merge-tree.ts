// Lands a tree's work on a local branch: rebase out of sight, then fast-forward. No checkout changes until the rebase
// has succeeded, so a conflict or a kill during it leaves nothing to undo.
import { RimzError } from "../base/errors.ts";
import { plural, shellLine, someOf } from "../base/text.ts";
import { shortRef } from "../git/queries.ts";
import { openSeedFinder } from "../worktree/commit/seed-finder.ts";
import { awaitMerges, withMergeLock } from "../worktree/fast-forward/journal.ts";
import { assessTree } from "../worktree/gate/assess.ts";
import { type KeepReason, refusal } from "../worktree/gate/reasons.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { openJudge, type Proof } from "../worktree/proof/judge.ts";
import { withTreeLock } from "../worktree/remove/tree-lock.ts";
import type { Context } from "../worktree/tree/context.ts";
import { updateMarker } from "../worktree/tree/marker.ts";
import { requireIntact, reread, type Tree } from "../worktree/tree/trees.ts";
import { advance, type Destination, findDestination, requireNoEdits } from "./destination.ts";
import { rebaseAside } from "./rebase.ts";

export type MergeOutcome =
  | { outcome: "landed"; branch: string | null; destination: string; head: string; unpushed: string | null }
  | { outcome: "already-landed" | "empty"; branch: string | null; destination: string; head: string }
  | { outcome: "declined" };

type Merge =
  | { report: TreeReport; proof: Proof }
  | { report: TreeReport; head: string; destination: Destination; landedUpTo: string | undefined };

const BLOCKERS: KeepReason[] = ["in-use", "operation", "dirty", "unknown", "incomplete"];

export async function mergeTree(context: Context, tree: Tree, { yes = false } = {}): Promise<MergeOutcome> {
  await awaitMerges(context);
  const agreed = yes ? undefined : await assessMerge(context, tree);
  if (agreed && "destination" in agreed && !(await confirm(context, agreed))) return { outcome: "declined" };

  return withMergeLock(context, () =>
    withTreeLock(context, tree.name, async () => {
      const merge = await assessMerge(context, reread(tree));
      const { branch, empty, target } = merge.report;
      if ("proof" in merge) {
        const { target: destination, commit: head } = merge.proof;
        return { outcome: empty ? "empty" : "already-landed", branch, destination, head };
      }
      const { head, destination, landedUpTo } = merge;
      if (agreed && !("destination" in agreed && agreed.destination.ref === destination.ref)) {
        throw new RimzError(
          "NEEDS_CONFIRMATION",
          "the destination has changed since you agreed",
          "run the merge again",
        );
      }

      context.reporter.step(`rebasing ${tree.name} onto ${destination.name}`);
      const rebased = await rebaseAside(context.repo, tree, { head, destination, landedUpTo });
      context.reporter.step(`advancing ${destination.name}`);
      const own = { checkout: tree.path, ref: branch && `refs/heads/${branch}`, from: head };
      await advance(context, tree.name, destination, rebased, own);
      if (rebased !== head) updateMarker(reread(tree), { base_ref: destination.commit });
      const unpushed = target === destination.name ? null : target;
      return { outcome: "landed", branch, destination: destination.name, head: rebased, unpushed };
    }),
  );
}

async function assessMerge(context: Context, tree: Tree): Promise<Merge> {
  requireIntact(tree);
  const { report, work } = await assessTree(context, tree, { ignoreCaller: true, mayFetch: true });
  const blockers = report.keeps.filter(({ reason }) => BLOCKERS.includes(reason));
  if (blockers.length > 0 || !work) {
    const { code, message, hint } = refusal(tree.name, blockers, "it was not merged");
    throw new RimzError(blockers.every(({ reason }) => reason === "dirty") ? "DIRTY" : code, message, hint);
  }

  using judge = await openJudge(context.repo, { mayFetch: true });
  const [target] = await judge.targets(work);
  const counts = [target?.ref, target?.upstream].some((ref) => ref && shortRef(ref) === report.proof?.target);
  if (report.proof && counts) return { report, proof: report.proof };

  const destination = await findDestination(context.repo, report, target);
  const proof = await judge.landingOn(work, destination);
  if (proof) return { report, proof };
  await requireNoEdits(destination);
  const landedUpTo = (await judge.landedPart(work, destination))?.commit;
  const seeds = await (await openSeedFinder(context, tree, destination.commit)).inHistory(work.head, landedUpTo);
  if (seeds.length > 0) throw holdsSeeds(tree, destination, seeds);
  return { report, head: work.head, destination, landedUpTo };
}

function holdsSeeds({ name, path }: Tree, destination: Destination, seeds: string[]): RimzError {
  const rebase = shellLine(["git", "-C", path, "rebase", "-i", destination.name]);
  return new RimzError(
    "TREE_KEPT",
    `the commits of worktree \`${name}\` hold seeded files (${someOf(seeds)}); it was not merged`,
    `take them out with \`${rebase}\`; to start tracking them, commit them in the main checkout first`,
  );
}

async function confirm(
  { reporter }: Context,
  { report, destination }: { report: TreeReport; destination: Destination },
) {
  const what = `${report.name} (${plural(report.ahead, "commit")}) on ${destination.name}`;
  if (reporter.confirm) return reporter.confirm(`Land ${what}, checked out at ${destination.checkout}?`);
  const again = shellLine(["rimz", "worktree", "merge", report.name, "--yes"]);
  throw new RimzError("NEEDS_CONFIRMATION", `landing ${what} needs confirmation`, `run \`${again}\``);
}

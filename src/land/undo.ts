// `land --undo`. The trees come back first, so that at no moment is their work on no branch.
import { RimzError } from "../base/errors.ts";
import { withLock } from "../base/lock.ts";
import { shellLine, someOf } from "../base/text.ts";
import { type Branch, type Branches, branchName, isLocal, readBranches } from "../git/branches.ts";
import { isAncestor } from "../git/queries.ts";
import type { Repository } from "../git/repository.ts";
import { awaitMerges, withMergeLock } from "../worktree/fast-forward/journal.ts";
import { type LandingRecord, readLandings } from "../worktree/proof/landings.ts";
import { restoreTree } from "../worktree/restore/restore.ts";
import type { Context } from "../worktree/tree/context.ts";
import { listTrees, treeNamed } from "../worktree/tree/trees.ts";
import { listSaved } from "../worktree/undo/records.ts";
import { landLockPath } from "./check/run.ts";
import { advance, destinationAt, requireMovable } from "./destination.ts";

export interface Undone {
  destination: string;
  from: string;
  to: string;
  trees: string[];
  /** Those of them that had been reclaimed. */
  restored: string[];
}

/** Undefined if the user declines. */
export async function undoLanding(
  context: Context,
  confirm?: (undo: Undone) => Promise<boolean>,
): Promise<Undone | undefined> {
  const { repo, reporter } = context;
  await awaitMerges(context);
  const agreed = confirm && (await planUndo(context)).undone;
  if (agreed && !(await confirm(agreed))) return undefined;

  const onWait = () => reporter.step("waiting for another landing");
  return withLock(landLockPath(repo), { what: "landing", waitMs: Infinity, onWait }, () =>
    withMergeLock(context, async () => {
      const { undone, destination, records } = await planUndo(context);
      if (agreed && agreed.from !== undone.from)
        throw new RimzError(
          "NEEDS_CONFIRMATION",
          "there has been another landing since you agreed",
          "run the undo again",
        );
      for (const saved of records) await restoreTree(context, saved);
      await advance(context, someOf(undone.trees), destination, undone.to, { rewrite: "undo" });
      return undone;
    }),
  );
}

async function planUndo(context: Context) {
  const { repo } = context;
  const branches = await readBranches(repo);
  const { landing, branch } = await lastLanding(repo, branches);
  const { from, to, onto = from, trees } = landing;
  const destination = destinationAt(repo, branch);
  const refuse = (fact: string) => {
    const revert = shellLine(["git", "revert", "--no-edit", `${onto.slice(0, 12)}..${to.slice(0, 12)}`]);
    const problem = `the landing of ${someOf(trees.map(({ name }) => name))} cannot be undone: ${fact}`;
    return new RimzError("TREE_KEPT", problem, `on ${destination.name}, run \`${revert}\``);
  };
  if (branch.commit !== to) throw refuse(`${destination.name} has moved on since`);
  if (landing.pushed || (await isPublished(repo, branches, branch, onto, to))) throw refuse("it has been pushed");
  await requireMovable(repo, destination, from);

  const [standing, saved] = [listTrees(repo), listSaved(context)];
  const records = trees.flatMap(({ name, id }) => {
    if (standing.some(({ marker }) => marker?.id === id)) return [];
    const record = saved.find(({ record }) => record.marker.id === id);
    if (!record) throw refuse(`nothing is saved of ${name}, so its work would be lost`);
    if (!treeNamed(repo, record.record.name)) return record;
    const hint = `first bring it back under another name: rimz worktree restore ${record.id} --as ${name}-old`;
    throw new RimzError("NAME_TAKEN", `another tree now has the name of ${name}; nothing was changed`, hint);
  });
  const restored = records.map(({ record }) => record.name);
  const undone = { destination: destination.name, from: to, to: from, trees: trees.map(({ name }) => name), restored };
  return { undone, destination, records };
}

/** One that was undone, or killed before it moved its destination, is passed over. */
async function lastLanding(repo: Repository, branches: Branches): Promise<{ landing: LandingRecord; branch: Branch }> {
  for (const landing of readLandings(repo).reverse()) {
    const branch = branches.get(landing.destination);
    if (branch && landing.from !== landing.to && (await isAncestor(repo, landing.to, branch.commit)))
      return { landing, branch };
  }
  throw new RimzError("NOT_FOUND", "there is no landing to undo", "`git reflog` shows where a branch has been");
}

/** A tree's own branch may have been pushed with the same commits, which is no reason to keep them on the destination. */
async function isPublished(repo: Repository, branches: Branches, branch: Branch, onto: string, to: string) {
  const copies = [...branches.values()].filter(
    ({ ref }) => !isLocal(ref) && (ref === branch.upstream || branchName(ref) === branchName(branch.ref)),
  );
  const count = (...floor: string[]) => repo.git.text(["rev-list", "--count", to, "--not", onto, ...floor, "--"]);
  return (await count()) !== (await count(...copies.map(({ commit }) => commit)));
}

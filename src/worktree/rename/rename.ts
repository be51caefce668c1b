// Gives a tree and its branch another name. The folder stays, since processes, mounts, installed packages and agents'
// conversations all know it by its path.
import { isDeepStrictEqual } from "node:util";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { type Branch, type Branches, ownRemotes, readBranches, trunkOf } from "../../git/branches.ts";
import { findOperation, hasOperationFiles } from "../../git/operations.ts";
import { branchRef, currentBranch, isAncestor } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import { privateGitDir } from "../../sandbox/paths.ts";
import { ownBranch } from "../gate/branch.ts";
import { findOccupant } from "../register/plan.ts";
import { clashingBranch } from "../register/start.ts";
import { type Context, statePath } from "../tree/context.ts";
import { checkName, dashed } from "../tree/names.ts";
import { listTrees, requireIntact, reread, type Tree } from "../tree/trees.ts";
import { carryOut, type Rename, withRenameLocks } from "./journal.ts";

export interface Renamed {
  tree: Tree;
  /** Why the branch has kept its name, if it has. */
  branchStays: string | undefined;
  /** The remote on which the branch goes on under its old name. */
  pushedTo: string | undefined;
}

export async function renameTree(context: Context, tree: Tree, to: string): Promise<Renamed> {
  checkName(to);
  const draft = { id: tree.marker.id, from: tree.name, to, branch: null, stacked: [] };
  // Which locks are needed is known only from a plan that was made under them.
  for (let locked: Rename = draft; ;) {
    const renamed = await withRenameLocks(context, locked, async () => {
      const { rename, ...report } = await plan(context, reread(tree), draft);
      const hasLocks = isDeepStrictEqual(rename.stacked, locked.stacked);
      locked = rename;
      if (!hasLocks) return undefined;
      await carryOut(context, rename);
      return { ...report, tree: reread({ ...tree, name: dashed(to) }) };
    });
    if (renamed) return renamed;
  }
}

async function plan(context: Context, tree: Tree, draft: Rename) {
  const { to } = draft;
  await requireRenamable(context, tree);
  if (dashed(to) !== tree.name && (await findOccupant(context, to)).kind !== "nothing")
    throw new RimzError("NAME_TAKEN", `there is a tree \`${dashed(to)}\` already`, "choose another name");

  const branches = await readBranches(context.repo);
  const name = await ownBranch(context, branches, tree.marker.branch, await currentBranch(tree));
  const own = name === null ? undefined : branches.get(branchRef(name));
  const branchStays = whyBranchStays(tree, own, branches);
  if (name === null || !own || branchStays) return { rename: draft, branchStays, pushedTo: undefined };

  if (name !== to) await requireFreeName(context, own, to, branches);
  // The branch may have been renamed by hand before.
  const refs = [own.ref, branchRef(tree.marker.branch ?? name)];
  const stacked = listTrees(context.repo).flatMap(({ name, marker }) =>
    marker && refs.includes(marker.base_full_ref ?? "") ? { name, id: marker.id } : [],
  );
  const pushedTo = branches.remotes.names.find((remote) => name !== to && own.upstream === remoteRef(remote, name));
  return { rename: { ...draft, branch: { name, tip: own.commit }, stacked }, branchStays, pushedTo };
}

async function requireRenamable({ repo }: Context, tree: Tree): Promise<void> {
  const { name, marker, adminDir } = tree;
  const refuse = (fact: string, hint: string) =>
    new RimzError("TREE_KEPT", `tree \`${name}\` cannot be renamed: it ${fact}`, hint);
  requireIntact(tree);
  if (marker.pool) throw refuse("is a slot of the pool", "name its work with `git switch -c NAME` there");
  const [, swarm] = /^swarm-(\w+)-/.exec(name) ?? [];
  if (swarm && entryAt(statePath(repo, "swarms", swarm)))
    throw refuse("belongs to a swarm", `start a tree from it with \`rimz worktree new NAME --base ${name}\``);
  if (marker.phase !== "ready") throw refuse("is unfinished", `finish it with \`rimz worktree new ${name}\``);
  const operation = await findOperation(repo, adminDir);
  if (operation || hasOperationFiles(privateGitDir(adminDir)))
    throw refuse(`is in the middle of ${operation?.name ?? "a git operation"}`, "finish that, or abort it");
}

function whyBranchStays({ marker, path }: Tree, own: Branch | undefined, branches: Branches): string | undefined {
  if (marker.from_pr !== null) return `it is pull request ${marker.from_pr}'s`;
  if (marker.adopted_branch) return "it was there before the tree";
  if (!own) return "the tree's own branch is gone";
  if (own.ref === trunkOf(branches)?.local || own.ref === marker.base_full_ref) return "other work lands on it";
  return own.checkout && own.checkout !== path ? `it is checked out at ${own.checkout}` : undefined;
}

async function requireFreeName({ repo }: Context, own: Branch, to: string, branches: Branches): Promise<void> {
  const refuse = (fact: string) => new RimzError("BRANCH_EXISTS", fact, "choose another name");
  const clash = clashingBranch(new Map([...branches].filter(([ref]) => ref !== own.ref)), to);
  if (clash === to) throw refuse(`the branch \`${to}\` already exists`);
  if (clash) throw refuse(`git cannot have a branch \`${to}\` beside \`${clash}\``);
  for (const remote of ownRemotes(branches)) {
    const theirs = branches.get(remoteRef(remote, to));
    if (theirs && theirs.ref !== own.upstream && !(await isAncestor(repo, theirs.commit, own.commit)))
      throw refuse(`${remote} has a branch \`${to}\`, with other work`);
  }
}

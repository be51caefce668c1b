import { RimzError } from "../base/errors.ts";
import { shellLine } from "../base/text.ts";
import { type Branch, type Branches, branchName, isLocal, readBranches, trunkOf } from "../git/branches.ts";
import { CheckoutGit } from "../git/checkout.ts";
import { findOperation } from "../git/operations.ts";
import { headRef, shortRef } from "../git/queries.ts";
import { toText } from "../git/raw-paths.ts";
import type { Repository } from "../git/repository.ts";
import { land, type Move } from "../worktree/fast-forward/journal.ts";
import { describeUncommitted } from "../worktree/gate/reasons.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { readStatus, uncommittedPaths } from "../worktree/gate/status.ts";
import type { Context } from "../worktree/tree/context.ts";

export interface Destination {
  ref: string;
  commit: string;
  name: string;
  checkout: string;
  git: CheckoutGit;
}

/** The local branch that a merge advances: the target itself, or the one that stands for a remote-tracking target. */
export async function findDestination(
  repo: Repository,
  report: TreeReport,
  target: Branch | undefined,
): Promise<Destination & Branch> {
  const branches = await readBranches(repo);
  const trunk = trunkOf(branches);
  if (report.branch === trunk?.name) {
    const hint = "switch the tree to a branch of its own first";
    throw new RimzError(
      "BRANCH_IN_USE",
      `worktree \`${report.name}\` is on ${report.branch}, which rimz will not rebase`,
      hint,
    );
  }
  const local = target && (isLocal(target.ref) ? target : trackerOf(branches, target));
  const branch = branches.get(local?.ref ?? trunk?.local ?? "");
  if (!branch) {
    const wanted = target ? shortRef(target.ref) : "its base";
    throw new RimzError(
      "TREE_KEPT",
      `worktree \`${report.name}\` has no branch to land on: no local branch tracks ${wanted}`,
      `make one with \`${shellLine(["git", "switch", "--track", wanted])}\`, or push the work instead`,
    );
  }

  const name = shortRef(branch.ref);
  // Git reports the git directory as the checkout of a submodule's branch.
  const checkout = branch.isMainCheckout && !repo.bare ? repo.root : branch.checkout;
  const git = checkout && CheckoutGit.at(checkout);
  if (git && !(repo.bare && checkout === repo.root)) return { ...branch, name, checkout, git };
  const checkOut = repo.bare ? ["worktree", "add", name, name] : ["switch", name];
  throw new RimzError(
    "TREE_KEPT",
    `worktree \`${report.name}\` lands on ${name}, which is not checked out`,
    `run \`${shellLine(["git", "-C", repo.root, ...checkOut])}\`, then merge again`,
  );
}

/** The main checkout's branch. A bare repository has no main checkout, so there it is the caller's. */
export async function checkedOutDestination(repo: Repository): Promise<Destination> {
  const checkout = repo.bare ? repo.checkout : repo.root;
  const git = checkout === undefined ? undefined : CheckoutGit.at(checkout);
  if (!checkout || !git) throw new RimzError("USAGE", "there is no checkout here to merge into", "run it in one");
  // A stash would make git forget it.
  if (await findOperation(repo, git.adminDir))
    throw new RimzError("DIRTY", `${checkout} is in the middle of a git operation`, "`git status` says how to end it");
  const ref = await headRef({ git });
  if (!ref) throw new RimzError("TREE_KEPT", `${checkout} is on no branch`, "switch it to the branch to merge into");
  return { checkout, git, ref, name: shortRef(ref), commit: await git.text(["rev-parse", "--verify", "HEAD"]) };
}

/** Fast-forwards the destination, and then `tree` if there is one to bring along. It needs the merge lock. */
export function advance(
  context: Context,
  name: string,
  { checkout, ref, commit }: Destination,
  to: string,
  tree?: Move,
) {
  const destination = { checkout, ref, from: commit };
  return land(context, { name, destination, tree: tree ?? destination, to });
}

/** Untracked files may stay: git refuses the fast-forward, before it writes anything, if one is in the way. */
export async function requireNoEdits({ name, checkout, git }: Destination): Promise<void> {
  const paths = uncommittedPaths({ ...(await readStatus({ path: checkout, git })), untracked: [] });
  if (paths.length === 0) return;
  throw new RimzError(
    "DIRTY",
    `${name}, at ${checkout}, ${describeUncommitted(paths.map(toText))}`,
    `commit them, or stash them with \`${shellLine(["git", "-C", checkout, "stash"])}\``,
  );
}

/** Feature branches often track the trunk too, so the branch of the same name comes first, and a guess is no answer. */
function trackerOf(branches: Branches, remote: Branch): Branch | undefined {
  const trackers = [...branches.values()].filter(({ upstream }) => upstream === remote.ref);
  const namesake = trackers.find(({ ref }) => branchName(ref) === branchName(remote.ref));
  const trunk = trunkOf(branches);
  if (namesake || (remote.ref === trunk?.remote && trunk.local)) return namesake;
  return trackers.length === 1 ? trackers[0] : trackers.find(({ isMainCheckout }) => isMainCheckout);
}

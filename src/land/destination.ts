import { messageOf, RimzError } from "../base/errors.ts";
import { shellLine, someOf } from "../base/text.ts";
import { type Branch, type Branches, branchName, isLocal, readBranches, trunkOf } from "../git/branches.ts";
import { CheckoutGit } from "../git/checkout.ts";
import { findOperation, findOperations } from "../git/operations.ts";
import { headRef, shortRef } from "../git/queries.ts";
import { ancestorsOf, fromBytes, rawEntryAt, toText } from "../git/raw-paths.ts";
import { adminDirsOf, type Repository } from "../git/repository.ts";
import { holdsForeignCode } from "../git/trust.ts";
import { currentTry, mainHead } from "../git/try-record.ts";
import { type Move, moveCheckouts } from "../worktree/fast-forward/journal.ts";
import { describeUncommitted } from "../worktree/gate/reasons.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { readStatus, uncommittedPaths } from "../worktree/gate/status.ts";
import type { Context } from "../worktree/tree/context.ts";

/** The local branch that a landing moves. */
export interface Destination {
  ref: string;
  commit: string;
  name: string;
  /** Null if nothing has it checked out. */
  checkout: string | null;
}

export type CheckedOut = Destination & { checkout: string; git: CheckoutGit };

/** The target itself, or the local branch that stands for a remote-tracking target. */
export function findDestination(
  repo: Repository,
  branches: Branches,
  report: TreeReport,
  target: Branch | undefined,
): Destination & Branch {
  const trunk = trunkOf(branches);
  if (report.branch === trunk?.name) {
    const hint = "switch the tree to a branch of its own first";
    throw new RimzError(
      "BRANCH_IN_USE",
      `tree \`${report.name}\` is on ${report.branch}, which rimz will not rebase`,
      hint,
    );
  }
  const local = target && (isLocal(target.ref) ? target : trackerOf(branches, target));
  const branch = branches.get(local?.ref ?? trunk?.local ?? "");
  if (!branch) {
    const wanted = target ? shortRef(target.ref) : "its base";
    throw new RimzError(
      "TREE_KEPT",
      `tree \`${report.name}\` has no branch to land on: no local branch tracks ${wanted}`,
      `make one with \`${shellLine(["git", "switch", "--track", wanted])}\`, or push the work instead`,
    );
  }

  return destinationAt(repo, branch);
}

export function destinationAt(repo: Repository, branch: Branch): Destination & Branch {
  // Git reports the git directory as the checkout of a submodule's branch.
  const checkout = branch.isMainCheckout && !repo.bare ? repo.root : branch.checkout;
  return { ...branch, name: shortRef(branch.ref), checkout: repo.bare && checkout === repo.root ? null : checkout };
}

export function checkedOut(destination: Destination): CheckedOut | undefined {
  const { checkout } = destination;
  const git = checkout === null ? undefined : CheckoutGit.at(checkout);
  return checkout !== null && git ? { ...destination, checkout, git } : undefined;
}

/** The main checkout's branch. A bare repository has no main checkout, so there it is the caller's. */
export async function checkedOutDestination(repo: Repository): Promise<CheckedOut> {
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

/** The branch that the main checkout has left for a try, which no checkout has out. Its `git` only builds the merge. */
export async function destinationLeftForTry(repo: Repository): Promise<CheckedOut | undefined> {
  const branch = currentTry(repo) && (await readBranches(repo)).get(mainHead(repo));
  if (!branch || branch.checkout) return undefined;
  const main = CheckoutGit.of({ path: repo.root, adminDir: repo.commonDir });
  // A merge driver would be started among the tried files.
  const git = holdsForeignCode(repo.commonDir) ? main.withoutFiles() : main;
  return { checkout: repo.root, git, ref: branch.ref, name: shortRef(branch.ref), commit: branch.commit };
}

/** Throws unless the destination could move to `to` with no harm to what is under way in its checkout. */
export async function requireMovable(repo: Repository, destination: Destination, to: string): Promise<void> {
  const { name, ref, commit } = destination;
  const place = checkedOut(destination);
  for (const [adminDir, operation] of await findOperations(repo, [repo.commonDir, ...adminDirsOf(repo)]))
    if (operation.branch === ref || adminDir === place?.git.adminDir)
      throw new RimzError(
        "DIRTY",
        `${name} is in the middle of ${operation.name}`,
        `finish it, or run \`git ${operation.abort}\``,
      );
  if (!place) return;

  const [{ ignored, trackedFolders, ...status }, changed] = await Promise.all([
    readStatus({ path: place.checkout, git: place.git }),
    place.git.bytes(["diff-tree", "-r", "-z", "--name-only", commit, to]).then(fromBytes),
  ]);
  const [written, folders] = [new Set(changed), new Set(changed.flatMap(ancestorsOf))];
  const mine = [...uncommittedPaths({ ...status, ignored, trackedFolders }), ...ignored];
  const inTheWay = mine.flatMap((entry) => {
    const path = entry.replace(/\/$/, "");
    if ([path, ...ancestorsOf(path)].some((one) => written.has(one))) return path;
    if (!folders.has(path)) return [];
    return entry === path
      ? path
      : changed.filter((inner) => inner.startsWith(entry) && rawEntryAt(place.checkout, inner));
  });
  if (inTheWay.length === 0) return;
  throw new RimzError(
    "DIRTY",
    `${name}, at ${place.checkout}, has uncommitted files in the way (${someOf(inTheWay.map(toText))})`,
    "commit, stash or move them, then try again",
  );
}

/** Moves the destination, and then `tree` if there is one to bring along. It needs the merge lock. */
export async function advance(
  context: Context,
  name: string,
  destination: Destination,
  to: string,
  { tree, rewrite }: { tree?: Move; rewrite?: "undo" } = {},
): Promise<void> {
  const { ref, commit: from } = destination;
  const checkout = checkedOut(destination)?.checkout;
  const move = checkout && { checkout, ref, from };
  if (move) return moveCheckouts(context, { name, destination: move, tree: tree ?? move, to, rewrite });
  await context.repo.git.text(["update-ref", "-m", `rimz: ${rewrite ?? "land"} ${name}`, ref, to, from]);
  if (!tree || tree.from === to) return;
  await moveCheckouts(context, { name, destination: tree, tree, to, rewrite: "update" }).catch((error: unknown) =>
    context.reporter.warn(`the work has landed, but ${name} stays on its old commits: ${messageOf(error)}`),
  );
}

/** Untracked files may stay: git refuses the fast-forward, before it writes anything, if one is in the way. */
export async function requireNoEdits({ name, checkout, git }: CheckedOut): Promise<void> {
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
  return trackers.length === 1 ? trackers[0] : trackers.find(({ belongsToMain }) => belongsToMain);
}

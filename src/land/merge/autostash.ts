// Carries the user's uncommitted changes across a merge. They wait in git's own stash, where a crash leaves them.
// Untracked files stay where they are: a stash is a commit, and one of them may be a seed.
import { RimzError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { someOf } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { commitOf } from "../../git/queries.ts";
import { toText } from "../../git/raw-paths.ts";
import type { Git } from "../../git/run.ts";
import { openSeedFinder } from "../../worktree/commit/seed-finder.ts";
import { readStatus, uncommittedPaths } from "../../worktree/gate/status.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { tryMerge } from "../build/trial.ts";

interface Autostash {
  checkout: string;
  git: CheckoutGit;
  name: string;
  /** Where the work was done, which knows what it was seeded with. */
  tree: Tree | undefined;
  /** The checkout's commit, and the one that it is about to move to. */
  from: string;
  to: string;
  stashMessage: string;
}

/** Returns the stash that keeps the changes, if the move was made but they could not all be put back. */
export async function withChangesAside(context: Context, autostash: Autostash, move: () => Promise<void>) {
  const { checkout, git, stashMessage } = autostash;
  await requireNoSeeds(context, autostash);
  await requireNoClash(autostash);
  const topOfStash = () => commitOf({ git }, "refs/stash");
  const before = await topOfStash();
  await git.text(["stash", "push", "--message", stashMessage]);
  const stash = await topOfStash();
  let stranded: string | undefined;
  try {
    if (uncommittedPaths({ ...(await readStatus({ path: checkout, git })), untracked: [] }).length > 0)
      throw new RimzError("DIRTY", `${checkout} has changes that git cannot stash`, "commit them, or move them away");
    await move();
  } finally {
    if (stash && stash !== before) stranded = await bringBack(context, git, stash);
  }
  return stranded;
}

async function requireNoSeeds(context: Context, { checkout, git, tree, from }: Autostash): Promise<void> {
  const [finder, { edited }] = await Promise.all([
    openSeedFinder(context, tree, from),
    readStatus({ path: checkout, git }),
  ]);
  const seeds = [...(await finder.inIndex(git)), ...(await finder.inFiles(checkout, edited.map(toText)))];
  if (seeds.length === 0) return;
  throw new RimzError(
    "DIRTY",
    `a stash of ${checkout} would hold seeded files (${someOf(seeds)}); nothing was changed`,
    "unstage or commit them, then merge again",
  );
}

async function requireNoClash({ git, name, to }: Autostash): Promise<void> {
  const snapshot = await git.text(["stash", "create"]);
  const [edited, untracked, added] = await Promise.all([
    snapshot ? tryMerge(git, to, snapshot).then(({ conflicts }) => conflicts) : [],
    git.fields(["ls-files", "-z", "--others", "--exclude-standard"]),
    git.fields(["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", to]),
  ]);
  const inTheWay = untracked.filter((mine) => added.some((path) => isInside(path, mine) || isInside(mine, path)));
  const clashes = [...edited, ...inTheWay];
  if (clashes.length === 0) return;
  throw new RimzError(
    "MERGE_CONFLICT",
    `${name} conflicts with your uncommitted changes to ${clashes.join(", ")}; nothing was changed`,
    "commit or undo those changes, then merge again",
  );
}

/** The stash is dropped only when all of it is back, staging included. */
async function bringBack({ reporter }: Context, git: Git, stash: string): Promise<string | undefined> {
  const applies = async (...how: string[]) => (await git.run(["stash", "apply", ...how, stash])).status === 0;
  if (await applies("--index")) {
    // Every tree of the repository shares one stash, so it may no longer be on top.
    const index = (await git.text(["stash", "list", "--format=%H"])).split("\n").indexOf(stash);
    if (index >= 0) await git.text(["stash", "drop", `stash@{${index}}`]);
    return undefined;
  }
  const areBack = await applies();
  const outcome = areBack ? "are back, but not staged as they were" : "could not all be put back";
  reporter.warn(`your uncommitted changes ${outcome}; the stash keeps them as ${stash.slice(0, 12)}`);
  return areBack ? undefined : stash;
}

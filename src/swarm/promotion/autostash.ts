// Carries the user's uncommitted changes across a merge. They wait in git's own stash, where a crash leaves them.
import { RimzError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { commitOf } from "../../git/queries.ts";
import { git, gitFields, runGit } from "../../git/run.ts";
import type { Context } from "../../worktree/context.ts";
import { uncommittedIn } from "../../worktree/merge/destination.ts";
import { tryMerge } from "./trial.ts";

interface Crossing {
  checkout: string;
  name: string;
  /** The commit that the checkout is about to move to. */
  to: string;
}

export async function withChangesAside(context: Context, crossing: Crossing, move: () => Promise<void>) {
  const { checkout, name } = crossing;
  await requireNoClash(crossing);
  const topOfStash = () => commitOf({ root: checkout }, "refs/stash");
  const before = await topOfStash();
  await git(checkout, ["stash", "push", "--include-untracked", "--message", `before rimz swarm merge ${name}`]);
  const stash = await topOfStash();
  try {
    if ((await uncommittedIn(checkout)).length > 0)
      throw new RimzError("DIRTY", `${checkout} has changes that git cannot stash`, "commit them, or move them away");
    await move();
  } finally {
    if (stash && stash !== before) await bringBack(context, checkout, stash);
  }
}

async function requireNoClash({ checkout, name, to }: Crossing): Promise<void> {
  const snapshot = await git(checkout, ["stash", "create"]);
  const [edited, untracked, added] = await Promise.all([
    snapshot ? tryMerge(checkout, to, snapshot).then(({ conflicts }) => conflicts) : [],
    gitFields(checkout, ["ls-files", "-z", "--others", "--exclude-standard"]),
    gitFields(checkout, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", "HEAD", to]),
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
async function bringBack({ reporter }: Context, checkout: string, stash: string): Promise<void> {
  const applies = async (...how: string[]) => (await runGit(checkout, ["stash", "apply", ...how, stash])).status === 0;
  if (await applies("--index")) {
    // Every tree of the repository shares one stash, so it may no longer be on top.
    const position = (await git(checkout, ["stash", "list", "--format=%H"])).split("\n").indexOf(stash);
    if (position >= 0) await git(checkout, ["stash", "drop", `stash@{${position}}`]);
  } else {
    const outcome = (await applies()) ? "are back, but not staged as they were" : "could not all be put back";
    reporter.warn(`your uncommitted changes ${outcome}; the stash keeps them as ${stash.slice(0, 12)}`);
  }
}

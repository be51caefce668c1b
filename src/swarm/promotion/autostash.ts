// Carries the user's uncommitted changes across a merge. They wait in git's own stash, where a crash leaves them.
import { RimzError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { commitOf } from "../../git/queries.ts";
import type { Git } from "../../git/run.ts";
import type { Context } from "../../worktree/context.ts";
import { uncommittedIn } from "../../worktree/gate/status.ts";
import { tryMerge } from "./trial.ts";

interface Crossing {
  checkout: string;
  git: CheckoutGit;
  name: string;
  /** The commit that the checkout is about to move to. */
  to: string;
}

export async function withChangesAside(context: Context, crossing: Crossing, move: () => Promise<void>) {
  const { checkout, git, name } = crossing;
  await requireNoClash(crossing);
  const topOfStash = () => commitOf({ git }, "refs/stash");
  const before = await topOfStash();
  await git.text(["stash", "push", "--include-untracked", "--message", `before rimz swarm merge ${name}`]);
  const stash = await topOfStash();
  try {
    if ((await uncommittedIn({ path: checkout, git })).length > 0)
      throw new RimzError("DIRTY", `${checkout} has changes that git cannot stash`, "commit them, or move them away");
    await move();
  } finally {
    if (stash && stash !== before) await bringBack(context, git, stash);
  }
}

async function requireNoClash({ git, name, to }: Crossing): Promise<void> {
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
async function bringBack({ reporter }: Context, git: Git, stash: string): Promise<void> {
  const applies = async (...how: string[]) => (await git.run(["stash", "apply", ...how, stash])).status === 0;
  if (await applies("--index")) {
    // Every tree of the repository shares one stash, so it may no longer be on top.
    const position = (await git.text(["stash", "list", "--format=%H"])).split("\n").indexOf(stash);
    if (position >= 0) await git.text(["stash", "drop", `stash@{${position}}`]);
  } else {
    const outcome = (await applies()) ? "are back, but not staged as they were" : "could not all be put back";
    reporter.warn(`your uncommitted changes ${outcome}; the stash keeps them as ${stash.slice(0, 12)}`);
  }
}

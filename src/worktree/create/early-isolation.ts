// A new tree is set up on the host, since its hook is the user's and so is the code that the hook finds. For a confined
// launch that holds only of the user's own code: over anybody else's, the isolation begins before the setup.
import type { Repository } from "../../git/repository.ts";
import type { IsolationChoice } from "../../sandbox/choice.ts";
import { PUBLISHED } from "../../sandbox/paths.ts";
import { isolateTree } from "../isolate.ts";
import type { Tree } from "../tree/trees.ts";

/** For a tree that is about to get the files of the branch `source`. */
export async function isolateIfConfinedWork(
  { git }: Repository,
  tree: Tree,
  source: string | null,
  isolation: IsolationChoice | undefined,
): Promise<void> {
  if (!isolation || isolation.mode === "host" || source === null) return;
  const args = ["log", "--walk-reflogs", "--no-show-signature", "-1", "--format=%H", `--grep-reflog=${PUBLISHED}`];
  if (await git.text([...args, source, "--"])) await isolateTree(tree, isolation);
}

/** For a tree that is about to run its `created` hook. A pull request's install comes first, and runs none of its code. */
export async function isolateIfPullRequest(tree: Tree, isolation: IsolationChoice | undefined): Promise<void> {
  if (tree.marker.untrusted && isolation && isolation.mode !== "host") await isolateTree(tree, isolation);
}

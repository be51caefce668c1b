// The change from a checkpoint to the tree as it stands.
import type { Repository } from "../../git/repository.ts";
import { runDiff, type DiffOptions, type TreeDiff } from "../proof/diff.ts";
import type { Tree } from "../tree/trees.ts";
import type { Checkpoint } from "./records.ts";
import { takeSnapshot } from "./snapshot.ts";

export async function diffSince(
  repo: Repository,
  tree: Tree,
  since: Checkpoint,
  shown: DiffOptions,
): Promise<TreeDiff> {
  using now = await takeSnapshot(repo, tree);
  const base = { ref: null, commit: since.head };
  return { base, ...(await runDiff(now.git, [since.files, now.state.files], shown)) };
}

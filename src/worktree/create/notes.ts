import { readBranches } from "../../git/branches.ts";
import { describeLag } from "../register/base.ts";
import type { TreeRequest } from "../register/plan.ts";
import { findUnseeded } from "../seed/unseeded.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

/** What a receipt adds about a new tree that may not be what its user expects. */
export async function notesOn({ repo, config }: Context, { name, path, marker }: Tree, request: TreeRequest) {
  if (marker.untrusted) return [];
  // A base that was chosen has had a warning.
  const isChosen = (request.base ?? config.agents.worktree.base) !== undefined;
  const [lag, unseeded] = await Promise.all([
    isChosen ? undefined : readBranches(repo).then((branches) => describeLag(repo, branches, marker.base_full_ref)),
    marker.include ? undefined : findUnseeded(repo, path),
  ]);
  const advice = unseeded && `${unseeded.detail}; run \`${unseeded.fix}\`, then \`rimz worktree reseed ${name}\``;
  return [lag, advice].filter((note) => note !== undefined);
}

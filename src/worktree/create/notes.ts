import { plural } from "../../base/text.ts";
import { readBranches, trunkOf } from "../../git/branches.ts";
import { shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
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
    isChosen ? undefined : describeGap(repo, marker.base_full_ref, request),
    marker.include ? undefined : findUnseeded(repo, path),
  ]);
  const advice = unseeded && `${unseeded.detail}; run \`${unseeded.fix}\`, then \`rimz worktree reseed ${name}\``;
  return [lag, advice].filter((note) => note !== undefined);
}

/** A team starts from the remote's trunk, and so without what has been landed here and not pushed. */
async function describeGap(repo: Repository, base: string | null, { team }: TreeRequest) {
  const branches = await readBranches(repo);
  const trunk = trunkOf(branches);
  if (!team || !trunk?.local || !base || base !== trunk.remote) return describeLag(repo, branches, base);
  const lacked = Number(await repo.git.text(["rev-list", "--count", `${base}..${trunk.local}`, "--"]));
  if (lacked === 0) return undefined;
  return `${shortRef(base)} lacks ${plural(lacked, "commit")} of ${trunk.name}; a team starts with all of them if you pass --base ${trunk.name}`;
}

// A forge's word that a tree's commits were merged, for when git alone cannot prove it.
import { join } from "node:path";
import * as v from "valibot";
import { entryAt } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import type { Merge } from "../../forge/cli.ts";
import { pullRequestRemotes, recordedRemote } from "../../forge/hosting.ts";
import { chooseRemote, readBranches } from "../../git/branches.ts";
import { currentBranch } from "../../git/queries.ts";
import type { Context } from "../tree/context.ts";
import { CommitId } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";
import type { Work } from "./targets.ts";

const MergeSchema = v.object({
  number: v.number(),
  commits: v.array(CommitId),
  target: v.string(),
  mergeCommit: v.nullable(CommitId),
});

export const mergeFormat = recordFormat("merged pull request", 1, MergeSchema);

/** A listing waits this long for a forge, and then goes on with what git knows. */
const PATIENCE_MS = 5000;

/** The tree's pull request, else its branch's, if that has been merged. Any failure only means that there is no proof. */
export async function mergedPullRequestOf(context: Context, tree: Tree): Promise<Work["mergedPullRequest"]> {
  const path = join(tree.adminDir, "rimz-merged-pr.json");
  const remembered = await recall(path, tree).catch(() => undefined);
  return remembered ?? askAndRemember(context, tree, path).catch(() => undefined);
}

/** A merge is final, but a branch may go on to a second pull request. */
async function recall(path: string, tree: Tree): Promise<Merge | undefined> {
  const merge = mergeFormat.read(path);
  if (!merge || merge.number === tree.marker.from_pr) return merge;
  return merge.commits.includes(await tree.git.withoutFiles().text(["rev-parse", "HEAD"])) ? merge : undefined;
}

async function askAndRemember({ repo }: Context, tree: Tree, path: string): Promise<Merge | undefined> {
  const { from_pr: number, pr_repository: recorded } = tree.marker;
  const which = number ?? (await currentBranch({ git: tree.git.withoutFiles() }));
  if (which === null) return undefined;
  const branches = await readBranches(repo);
  const remotes = await pullRequestRemotes(repo, branches);
  // What was merged in the user's own fork has not reached the project.
  const projects = [chooseRemote(branches, "pull-requests"), chooseRemote(branches, "trunk")];
  const asked = number ? [recordedRemote(remotes, recorded)] : remotes.filter(({ name }) => projects.includes(name));
  const call = { cwd: repo.root, deadline: Date.now() + PATIENCE_MS };
  let merge: Merge | undefined;
  for (const hosting of asked) {
    if (hosting?.kind !== "askable") continue;
    const { cli, remote, name } = hosting;
    merge ??= await cli.findMerge({ ...call, remote, name }, which).catch(() => undefined);
  }
  // Writing would bring back the folder of a tree that was removed during the wait.
  if (merge && entryAt(tree.adminDir)) mergeFormat.write(path, v.parse(MergeSchema, merge), { durable: false });
  return merge;
}

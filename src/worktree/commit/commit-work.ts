// The one way in which rimz commits a tree's files. The commit holds no seed, whatever was ignored, staged or committed
// before, and the seeds stay on disk.
import type { Capture } from "../../base/child/captured.ts";
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { branchRef } from "../../git/queries.ts";
import { ancestorsOf, toText } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import { collectWork } from "../../sandbox/collect.ts";
import { readStatus, uncommittedPaths } from "../gate/status.ts";
import type { Context } from "../tree/context.ts";
import { requireIntact, type Tree } from "../tree/trees.ts";
import { runGitScript } from "./git-script.ts";
import { openSeedFinder } from "./seed-finder.ts";

export interface CommitRequest extends Partial<Pick<Capture, "tag" | "stop">> {
  message: string;
  /** The commit that the work started from. */
  base: string;
  /** Keeps the result on top of the base and off every branch but this one, wherever an agent left HEAD. */
  ownBranch?: string;
  /** Paths to treat as seeds. */
  secrets?: string[];
  /** Untracked files that are no part of the work. */
  leavesOut?: (path: string) => boolean;
}

/** Commits whatever is uncommitted, without hooks. Returns the seeds that git would have taken along. */
export async function commitWork(context: Context, tree: Tree, request: CommitRequest): Promise<string[]> {
  const { repo } = context;
  const { message, tag, stop } = request;
  await requireCollected(repo, tree);
  requireIntact(tree);
  const { seeds, staging } = await planStaging(context, tree, request);
  const lines = [
    ...staging.map((args) => shellLine(["git", ...args])),
    ...returnToOwnBranch(request),
    "git diff-index --cached --quiet HEAD -- && ! git rev-parse -q --verify MERGE_HEAD ||",
    'git commit -q --no-gpg-sign --cleanup=whitespace -m "$1"',
  ];
  const failure = await runGitScript(context, tree, { lines, message, tag, stop });
  await requireCollected(repo, tree);
  if (!failure) return seeds;
  throw new RimzError(
    "GIT_FAILED",
    `the work in ${tree.name} could not be committed: ${failure}`,
    "fix what git reports, and try again",
  );
}

/** Returns once whatever was committed or staged in isolation can be read in the tree. */
export async function requireCollected({ commonDir }: Repository, tree: Tree): Promise<void> {
  const { problem } = await collectWork({ ...tree, commonDir });
  if (problem) throw new RimzError("TREE_KEPT", problem, "fix that, and try again");
}

async function planStaging(context: Context, tree: Tree, { base, secrets, leavesOut }: CommitRequest) {
  const [finder, status, head, indexed] = await Promise.all([
    openSeedFinder(context, tree, base, secrets),
    readStatus(tree),
    tree.git.text(["rev-parse", "--verify", "HEAD"]),
    tree.git.fields(["diff-index", "--cached", "--name-only", "-z", base, "--"]),
  ]);
  const untracked = status.untracked.map(toText);
  const [staged, committed] = await Promise.all([finder.inIndex(tree.git), finder.inSnapshot(head)]);
  const tracked = [...status.edited.map(toText), ...staged, ...committed];
  // The files decide, since they are what gets added.
  const seeds = new Set(await finder.inFiles(tree.path, [...untracked, ...tracked]));
  const excluded = new Set(untracked.filter((path) => seeds.has(path) || leavesOut?.(path)));
  const work = [...indexed, ...uncommittedPaths(status).map(toText)].filter(
    (path) => !seeds.has(path) && !excluded.has(path),
  );

  // A seeded folder can hold more paths than a command line, so one that holds no work is named as a whole.
  const busy = new Set(work.flatMap((path) => [path, ...ancestorsOf(path)]));
  const pathspecs = (magic: string, paths: string[]) => [
    ...new Set(paths.map((path) => `:(${magic})${ancestorsOf(path).find((folder) => !busy.has(folder)) ?? path}`)),
  ];
  const reset = (commit: string, paths: string[]) => {
    const named = pathspecs(
      "literal",
      paths.filter((path) => seeds.has(path)),
    );
    return named.length > 0 ? [["reset", "--quiet", commit, "--", ...named]] : [];
  };
  const staging = [
    // Git refuses to exclude an ignored path, so a seed that is in the index is taken out afterwards instead.
    ["add", "--all", "--", ".", ...pathspecs("exclude,literal", [...excluded])],
    ...reset(head, tracked),
    ...reset(base, committed),
  ];
  return { seeds: [...seeds], staging };
}

/** A branch that has commits which HEAD lacks keeps them, and the commit is then made detached. */
function returnToOwnBranch({ ownBranch, base }: CommitRequest): string[] {
  if (ownBranch === undefined) return [];
  const [name, ref] = [shellLine([ownBranch]), shellLine([branchRef(ownBranch)])];
  return [
    `if [ "$(git symbolic-ref -q HEAD)" = ${ref} ]; then :`,
    `elif git merge-base --is-ancestor ${ref} HEAD; then git checkout -q -B ${name}`,
    "else git checkout -q --detach; fi",
    `git merge-base --is-ancestor ${base} HEAD || git reset -q --soft ${base}`,
  ];
}

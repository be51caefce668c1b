// Asks a repository's forge about the pull requests of all its trees at once.
import type { Call, ForgeCli } from "../../forge/cli.ts";
import { type Hosting, pullRequestRemotes, recordedRemote } from "../../forge/hosting.ts";
import type { Listed } from "../../forge/progress.ts";
import { type Branches, chooseRemote, ownRemotes, readBranches } from "../../git/branches.ts";
import { branchRef, listCheckouts } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import type { Reading } from "../tree/context.ts";
import { forgetAnswer, keepAnswer, lastAnswerOf } from "../tree/last-answer.ts";
import { listTrees, type Tree } from "../tree/trees.ts";

const PATIENCE_MS = 10_000;

export type Askable = Hosting & { cli: ForgeCli; remote: Call["remote"] };

export function callTo({ root }: Repository, { remote, name }: Askable, patienceMs = PATIENCE_MS): Call {
  return { remote, name, cwd: root, deadline: Date.now() + patienceMs };
}

/** Keeps each answer with its tree. Throws if a forge fails, and the earlier answers then stand. */
export async function refreshPullRequests({ repo }: Reading, only?: Tree): Promise<void> {
  const trees = only ? [only] : listTrees(repo).flatMap((tree) => (tree.marker ? tree : []));
  if (trees.length === 0) return;
  const [branches, checkouts] = await Promise.all([readBranches(repo), listCheckouts(repo)]);
  const remotes = await pullRequestRemotes(repo, branches);
  const project = remotes.find(({ name }) => name === chooseRemote(branches, "pull-requests"));
  // Anybody's fork can have a branch of the same name.
  const own = remotes.filter(({ name }) => ownRemotes(branches).includes(name));
  const sources = own.flatMap(({ remote }) => remote?.path.toLowerCase() ?? []);

  const questions = trees.flatMap((tree) => {
    const { from_pr: number, pr_repository: recorded, base_ref: base, created_at: createdAt } = tree.marker;
    const { branch, head } = checkouts.find(({ path }) => path === tree.path) ?? {};
    const names = branch ? [branch, formerName(branches, tree, branch) ?? branch] : [];
    const which = number ? [number] : names;
    const hosting = number ? recordedRemote(remotes, recorded) : project;
    const isUntouched = !number && head === base && !tree.marker.adopted_branch;
    if (which.length === 0 || hosting?.kind !== "askable" || isUntouched) return [];
    const known = lastAnswerOf(tree);
    // One that was over before the tree began belongs to an earlier branch of this name.
    const isCurrent = (pull: Listed) =>
      pull.state === "open" || pull.head === head || Date.parse(pull.createdAt) > Date.parse(createdAt);
    const isOwn = (pull: Listed) => sources.includes(pull.source?.toLowerCase() ?? "");
    const matches = (pull: Listed) =>
      number
        ? pull.number === number
        : names.includes(pull.branch) && (pull.number === known?.number || (isOwn(pull) && isCurrent(pull)));
    return { tree, which, hosting, matches, hasLeftIt: !number && known !== null && !names.includes(known.branch) };
  });

  for (const hosting of new Set(questions.map((question) => question.hosting))) {
    const asked = questions.filter((question) => question.hosting === hosting);
    const which = [...new Set(asked.flatMap((question): (number | string)[] => question.which))];
    const isWanted = (pull: Listed) => asked.some(({ matches }) => matches(pull));
    const likeliest = (await hosting.cli.list(callTo(repo, hosting), which, isWanted)).toSorted(
      (a, b) => Number(b.state === "open") - Number(a.state === "open") || b.number - a.number,
    );
    for (const { tree, matches, hasLeftIt } of asked) {
      const pull = likeliest.find(matches);
      if (pull) keepAnswer(tree, pull);
      else if (hasLeftIt) forgetAnswer(tree);
    }
  }
}

/** The name under which the tree's pull request was opened, if the branch was renamed since and still tracks that. */
export function formerName(branches: Branches, tree: Tree, branch: string): string | undefined {
  const { upstream, remote } = branches.get(branchRef(branch)) ?? {};
  const name = lastAnswerOf(tree)?.branch;
  return name && name !== branch && remote && upstream === remoteRef(remote, name) ? name : undefined;
}

// Promotes a candidate. The whole result is built as a commit first, and the checkout only fast-forwards to it.
import { RimzError } from "../../base/errors.ts";
import { shellLine } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { findOperation } from "../../git/operations.ts";
import { headRef, isAncestor, shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import type { Git } from "../../git/run.ts";
import { awaitMerges, land, type Move, withMergeLock } from "../../worktree/fast-forward/journal.ts";
import { uncommittedIn } from "../../worktree/gate/status.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { treeOf } from "../candidate/site.ts";
import { commitMessage } from "../candidate/work.ts";
import { requireEnded } from "../evaluate.ts";
import { describeFlag } from "../grading/flags.ts";
import { type Candidate, labelOf, type Task, updateCandidate, withSwarmLock } from "../records.ts";
import { withChangesAside } from "./autostash.ts";
import { findTestedCommit, requireBaseLanded, requireNoSeeds } from "./checks.ts";
import { tryMerge } from "./trial.ts";

export interface Promotion {
  outcome: "merged" | "squashed" | "already-merged";
  destination: string;
  head: string;
}

export interface MergeOptions {
  squash: boolean;
  autostash: boolean;
}

export async function mergeCandidate(context: Context, id: string, name: string, options: MergeOptions) {
  await awaitMerges(context);
  return withSwarmLock(context.repo, id, async ({ task, candidates }) => {
    const candidate = candidates.find((candidate) => candidate.name === name)!;
    requireEnded(task, [candidate]);
    const work = await findTestedCommit(context, task, candidate);
    const { stranded, ...promotion } = await withMergeLock(context, () =>
      promote(context, task, candidate, work, options),
    );
    warnOfFaults(context, task, candidate);
    updateCandidate(context.repo, task, candidate, { state: "merged" });
    if (!stranded) return promotion;
    throw new RimzError(
      "DIRTY",
      `${labelOf(task, candidate)} has landed, but your uncommitted changes are still in the stash`,
      `clear what \`git status\` shows, then run \`git stash apply ${stranded.slice(0, 12)}\``,
    );
  });
}

async function promote(
  context: Context,
  task: Task,
  candidate: Candidate,
  work: string,
  { squash, autostash }: MergeOptions,
): Promise<Promotion & { stranded?: string | undefined }> {
  const name = labelOf(task, candidate);
  const { git, ...move } = await findDestination(context.repo);
  const { checkout, from } = move;
  const destination = shortRef(move.ref);
  const uncommitted = await uncommittedIn({ path: checkout, git });
  if (uncommitted.length > 0 && !autostash) {
    const hint = "commit them, or pass --autostash to carry them across the merge";
    throw new RimzError("DIRTY", `${destination}, at ${checkout}, has uncommitted changes`, hint);
  }

  const trial = await tryMerge(git, from, work);
  if (trial.conflicts.length > 0) {
    throw new RimzError(
      "MERGE_CONFLICT",
      `${name} conflicts with ${destination} in ${trial.conflicts.join(", ")}; nothing was changed`,
      `resolve it by hand with \`${shellLine(["git", "merge", work.slice(0, 12)])}\`, or merge another candidate`,
    );
  }
  if (trial.tree === (await git.text(["rev-parse", `${from}^{tree}`])))
    return { outcome: "already-merged", destination, head: from };

  await requireBaseLanded(context, task, { git, ref: move.ref, from, work });
  await requireNoSeeds(context, task, candidate, { from, work, squashed: trial.tree, squash });

  const isAhead = await isAncestor({ git }, from, work);
  const origin = `candidate ${candidate.name} (${candidate.agent}) of swarm ${task.id}`;
  const to = squash
    ? await commitTree(git, trial.tree, [from], `${commitMessage(task.prompt)}\n\nSquashed from ${origin}.`)
    : isAhead
      ? work
      : await commitTree(git, trial.tree, [from, work], `Merge ${origin}\n\n${task.prompt.trim()}`);

  const advance = () => land(context, { name, destination: move, tree: move, to });
  const crossing = { checkout, git, name, tree: treeOf(context.repo, task, candidate), from, to };
  const promotion = { outcome: squash ? "squashed" : "merged", destination, head: to } as const;
  if (uncommitted.length > 0) return { ...promotion, stranded: await withChangesAside(context, crossing, advance) };
  await advance();
  return promotion;
}

/** Such a candidate never wins, so it is here only because the user named it. */
function warnOfFaults({ reporter }: Context, task: Task, candidate: Candidate): void {
  const name = labelOf(task, candidate);
  if (candidate.state === "failed") reporter.warn(`${name} is not green: ${candidate.reason}`);
  for (const flag of candidate.flags) reporter.warn(`${name} is flagged: ${describeFlag(flag)}`);
}

/** The main checkout's branch. A bare repository has no main checkout, so there it is the caller's. */
async function findDestination(repo: Repository): Promise<Move & { ref: string; git: CheckoutGit }> {
  const checkout = repo.bare ? repo.checkout : repo.root;
  const git = checkout === undefined ? undefined : CheckoutGit.at(checkout);
  if (!checkout || !git) throw new RimzError("USAGE", "there is no checkout here to merge into", "run it in one");
  // A stash would make git forget it.
  if (await findOperation(repo, git.adminDir))
    throw new RimzError("DIRTY", `${checkout} is in the middle of a git operation`, "`git status` says how to end it");
  const ref = await headRef({ git });
  if (!ref) throw new RimzError("TREE_KEPT", `${checkout} is on no branch`, "switch it to the branch to merge into");
  return { checkout, git, ref, from: await git.text(["rev-parse", "--verify", "HEAD"]) };
}

async function commitTree(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  // Unlike `git commit`, the plumbing does not look at this setting.
  const signs = (await git.ask(["config", "--type=bool", "commit.gpgSign"])) === "true";
  const args = ["commit-tree", ...(signs ? ["-S"] : []), ...parents.flatMap((parent) => ["-p", parent]), tree];
  return git.text(args, { input: `${message}\n` });
}

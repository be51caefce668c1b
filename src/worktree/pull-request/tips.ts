// What happens when a local branch and its pull request are at different commits. No answer loses a commit.
import { RimzError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { branchRef, commitOf, isAncestor } from "../../git/queries.ts";
import type { Context } from "../tree/context.ts";
import type { Pull } from "./look-up.ts";

export type Move = "stay" | "fast-forward" | "replace";

interface LocalBranch {
  branch: string;
  tip: string;
  /** The pull request's head when the branch was last brought to it. */
  formerHead?: string | undefined;
  /** Why the branch must not move, if it must not. */
  obstacle?: string | undefined;
  /** The ways on, for when there is nobody to ask. */
  otherwise: string;
  dryRun?: boolean | undefined;
}

export async function decideMove({ repo, reporter }: Context, pull: Pull, position: LocalBranch): Promise<Move> {
  const { branch, tip, formerHead, obstacle, otherwise, dryRun } = position;
  const { number, head } = pull;
  const stay = (warning: string): Move => {
    reporter.warn(warning);
    return "stay";
  };
  if (tip === head.commit) return "stay";
  if (!(await commitOf(repo, head.commit)))
    return stay(`pull request ${number} has commits that are not here yet, and the real run may move \`${branch}\``);

  const counts = await repo.git.text(["rev-list", "--left-right", "--count", `${tip}...${head.commit}`]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  const lead = `\`${branch}\` has ${plural(ahead, "commit")} that pull request ${number} lacks`;
  const wasRewound =
    formerHead && !(await isAncestor(repo, formerHead, head.commit)) && (await isAncestor(repo, formerHead, tip));
  if (behind === 0 && !wasRewound) return stay(lead);

  const gap =
    behind === 0
      ? `${lead}, since it was pushed back to an earlier commit`
      : ahead === 0
        ? `\`${branch}\` is ${plural(behind, "commit")} behind pull request ${number}`
        : `\`${branch}\` and pull request ${number} have diverged, by ${plural(ahead, "commit")} here and ${behind} there`;
  if (obstacle) throw new RimzError("BRANCH_IN_USE", `${gap}, and cannot move: ${obstacle}`, otherwise);
  const { confirm } = reporter;
  if (ahead === 0) return dryRun || !confirm || (await confirm(`${gap}. Fast-forward it?`)) ? "fast-forward" : "stay";
  if (!confirm) throw new RimzError("NEEDS_CONFIRMATION", gap, `run this from a terminal to choose, or ${otherwise}`);
  if (dryRun) return stay(`${gap}; the real run asks which to use`);
  const question = `${gap}.\nMove it to the pull request's head, and keep the old commits on \`${backupOf(branch, tip)}\`?`;
  return (await confirm(question)) ? "replace" : "stay";
}

export async function keepOldTip({ repo }: Context, branch: string, tip: string): Promise<void> {
  const backup = backupOf(branch, tip);
  // The empty old value makes git refuse to overwrite a branch.
  if ((await commitOf(repo, branchRef(backup))) !== tip)
    await repo.git.text(["update-ref", branchRef(backup), tip, ""]);
}

function backupOf(branch: string, tip: string): string {
  return `${branch}-was-${tip.slice(0, 7)}`;
}

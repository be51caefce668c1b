// Trees with no commits of their own.
import type { Branches } from "../../git/branches.ts";
import type { Repository } from "../../git/repository.ts";
import { batched } from "./memo.ts";
import type { Work } from "./targets.ts";

const CREATED = "branch: Created from ";
const FOLLOWED = /^(merge|pull)\b.*: Fast-forward$|^(rebase|pull)\b[^:]* \(finish\): /;

/**
 * A branch or tag that keeps the HEAD of a tree with no commits of its own. The branch of another tree at that very
 * commit does not count, or two empty trees would vouch for each other and go in one sweep.
 */
export async function findKeeper(repo: Repository, branches: Branches, work: Work): Promise<string | undefined> {
  const args = ["for-each-ref", "--format=%(refname)", "--contains", work.head];
  const refs = await repo.git.text([...args, "refs/heads", "refs/remotes", "refs/tags"]);
  return refs.split("\n").find((ref) => {
    const branch = branches.get(ref);
    const isPeer = branch?.checkout && !branch.isMainCheckout && branch.commit === work.head;
    return ref && !work.ownRefs.includes(ref) && !branch?.aliasOf && !isPeer;
  });
}

/**
 * A tree that only caught up with its target looks just like one that the target merged. The reflog tells them apart:
 * it shows the branch being made and then nothing but fast-forwards and rebases.
 */
export function followerCheck({ git }: Repository, branches: Branches): (work: Work) => Promise<boolean> {
  const reflogOf = batched(async (refs) => {
    const args = ["log", "--walk-reflogs", "--no-show-signature", "--format=%gD %gs", ...new Set(refs), "--"];
    const entries = (await git.text(args)).split("\n");
    return refs.map((ref) =>
      entries.filter((entry) => entry.startsWith(`${ref}@{`)).map((entry) => entry.slice(entry.indexOf(" ") + 1)),
    );
  });
  return async ({ head, ownRefs }) => {
    const ref = ownRefs.find((own) => branches.get(own)?.commit === head);
    const moves = ref ? await reflogOf(ref).catch(() => []) : [];
    const [oldest, ...later] = moves.toReversed();
    return Boolean(oldest?.startsWith(CREATED)) && later.length > 0 && later.every((move) => FOLLOWED.test(move));
  };
}

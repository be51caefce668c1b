// Whether a pull request and its tree have gone different ways, as far as the refs that are here can tell.
import { shellLine } from "../../base/text.ts";
import { commitOf, headRef, isAncestor, shortRef } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { fetchedHeadRef } from "../register/fork-remote.ts";
import type { Tree } from "../tree/trees.ts";

export interface Divergence {
  ahead: number;
  behind: number;
  next: string;
}

export async function findDivergence(repo: Repository, tree: Tree): Promise<Divergence | undefined> {
  const { from_pr: number, pr_repository: repository, pr_head: former } = tree.marker;
  if (number === null) return undefined;
  const ref = await headRef({ git: tree.git.withoutFiles() });
  if (!ref || shortRef(ref) !== tree.marker.branch) return undefined;
  const upstream = `${shortRef(ref)}@{upstream}`;
  const [fetched, pushed] = await Promise.all([
    commitOf(repo, fetchedHeadRef(number, repository)),
    commitOf(repo, upstream),
  ]);
  // `--from-pr` moves the one, and a push or a fetch the other.
  const isPushedNewer =
    pushed &&
    (!fetched ||
      fetched === former ||
      (await isAncestor(repo, fetched, pushed)) ||
      (await hasBeenAt(repo, upstream, fetched)));
  const head = isPushedNewer ? pushed : fetched;
  if (!head) return undefined;

  const counts = await repo.git.text(["rev-list", "--left-right", "--count", `${ref}...${head}`]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  if (ahead === 0 || behind === 0) return undefined;
  const wasRewrittenHere = head === pushed && (await hasBeenAt(repo, ref, head));
  const next = wasRewrittenHere
    ? ["git", "-C", tree.path, "push", "--force-with-lease"]
    : ["rimz", "agents", "term", "--from-pr", String(number)];
  return { ahead, behind, next: shellLine(next) };
}

async function hasBeenAt({ git }: Repository, ref: string, commit: string): Promise<boolean> {
  const name = await git.text(["rev-parse", "--symbolic-full-name", ref]);
  return (await git.text(["rev-list", "--walk-reflogs", name, "--"])).includes(commit);
}

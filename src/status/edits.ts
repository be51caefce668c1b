// What is uncommitted in a tree, and whether it will go onto the target.
import { shortRef } from "../git/queries.ts";
import { toText } from "../git/raw-paths.ts";
import type { Repository } from "../git/repository.ts";
import { takeSnapshot } from "../worktree/checkpoints/snapshot.ts";
import type { Judge, Work } from "../worktree/proof/judge.ts";
import type { Conflict } from "../worktree/proof/radar.ts";
import { conditionOf, type ListedTree, type Tree } from "../worktree/tree/trees.ts";

export interface Edits {
  /** An untracked folder stands for its files, and ends with a slash. */
  paths: string[];
  isUnmerged: boolean;
}

/** Undefined if they cannot be read. One git call, where the gate's inventory takes several and walks the ignored files. */
export async function editsIn(tree: ListedTree): Promise<Edits | undefined> {
  if (conditionOf(tree) === "missing") return undefined;
  const args = ["--porcelain=v1", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
  const lines = await tree.git.fields(["status", ...args]).catch(() => undefined);
  return (
    lines && {
      paths: lines.map((line) => line.slice(3)),
      isUnmerged: lines.some((line) => /^(U.|.U|AA|DD)/.test(line)),
    }
  );
}

/** The radar compares commits. This merges the edits with what the target and those commits make together. */
export async function editsConflict(
  repo: Repository,
  judge: Judge,
  tree: Tree,
  work: Work,
  { paths }: Edits,
): Promise<Conflict | undefined> {
  const { head } = work;
  const { proof } = await judge.landing(work);
  const target = proof
    ? (await judge.targets(work)).find(({ ref }) => shortRef(ref) === proof.target)
    : await judge.freshestTarget(work);
  if (!target || [head, work.baseCommit].includes(target.commit)) return undefined;

  const since = [...(proof ? [] : ["--merge-base"]), head, target.commit];
  const theirs = await repo.git.fields(["diff-tree", "-r", "-z", "--name-only", "--no-renames", ...since]);
  if (!theirs.some((path) => paths.some((own) => path.startsWith(own) || own.startsWith(path)))) return undefined;

  const { scratch, merge, graft } = await judge.objects(head);
  const together = proof ? { tree: target.commit, isClean: true } : await merge(target.commit, head);
  if (!together.isClean) return undefined;
  using now = await takeSnapshot(repo, tree);
  const { files } = now.state;
  const input = `${files}\n^${head}^{tree}\n`;
  const pack = await now.git.bytes(["pack-objects", "--quiet", "--revs", "--stdout"], { input });
  await scratch.run(["unpack-objects", "-q"], { input: pack });
  const { isClean, conflicts } = await merge(await graft(together.tree, head), await graft(files, head));
  return isClean ? undefined : { with: shortRef(target.ref), paths: conflicts.map(toText) };
}

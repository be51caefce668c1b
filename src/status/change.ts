// The size of each tree's change, as `worktree diff` would show it.
import * as v from "valibot";
import { mergeBase } from "../git/queries.ts";
import type { Repository } from "../git/repository.ts";
import { openCache } from "../worktree/proof/cache.ts";
import { countChanges } from "../worktree/proof/diff.ts";
import { gitLimit, type StagedTree } from "./stages.ts";

const Change = v.object({ files: v.number(), added: v.number(), deleted: v.number() });
type Change = v.InferOutput<typeof Change>;

/** Null where nothing is left to land, or git cannot tell. */
export async function changesOf(repo: Repository, trees: StagedTree[]): Promise<(Change | null)[]> {
  const cache = openCache(repo.commonDir, "size", v.object({ fork: v.string(), committed: v.optional(Change) }));

  async function measure({ tree, work, tips, dirty, state, stageAtRest }: StagedTree): Promise<Change | null> {
    if (!work || stageAtRest === "landed" || stageAtRest === "empty") return null;
    const { head, baseCommit } = work;
    if (state === "landed") return total(await countChanges(repo, head, tree));
    const key = [head, baseCommit, ...tips].join(" ");
    const { fork, committed } =
      cache.get(key) ?? cache.set(key, { fork: (await mergeBase(repo, head, baseCommit, ...tips)) ?? baseCommit });
    if (dirty) return total(await countChanges(repo, fork, tree));
    return (
      committed ?? cache.set(key, { fork, committed: total(await countChanges(repo, fork, head)) }).committed ?? null
    );
  }

  const changes = await Promise.all(trees.map((tree) => gitLimit(measure, tree).catch(() => null)));
  cache.save();
  return changes;
}

function total(files: { added: number | null; deleted: number | null }[]): Change {
  const sum = (side: "added" | "deleted") => files.reduce((lines, file) => lines + (file[side] ?? 0), 0);
  return { files: files.length, added: sum("added"), deleted: sum("deleted") };
}

// The verdict on one HEAD against one branch, remembered from command to command.
import pLimit from "p-limit";
import * as v from "valibot";
import { messageOf } from "../../base/errors.ts";
import type { Branch } from "../../git/branches.ts";
import { isPartialClone, objectsNamedIn } from "../../git/partial-clone.ts";
import { isAncestor } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { openScratch } from "../../git/scratch.ts";
import { openCache } from "./cache.ts";
import { diverge, type Divergence } from "./content/divergence.ts";
import { type Objects, readObjects } from "./content/objects.ts";
import { type Footing, proveContent } from "./content/prove.ts";
import { readLandings } from "./landings.ts";
import { memoize } from "./memo.ts";

const StoredVerdict = v.object({
  tip: v.string(),
  ahead: v.number(),
  proof: v.nullable(v.object({ method: v.picklist(["ancestor", "content"]), commit: v.string() })),
  /** Whether it stands for every later tip too. */
  final: v.boolean(),
});

export type Verdict = v.InferOutput<typeof StoredVerdict> & { doubt?: string };

export type Verdicts = ReturnType<typeof openVerdicts>;

/** Enough to share git calls between searches, and few enough that a long history is not in memory once per tree. */
const SEARCHES_AT_ONCE = 16;

const SHALLOW = "this shallow clone lacks the history that would tell; `git fetch --unshallow` brings it";
const PARTIAL = "this partial clone lacks files that would tell; `rimz worktree sweep --fetch --dry-run` brings them";

export function openVerdicts(repo: Repository, { mayFetch = false } = {}) {
  const cache = openCache(repo.commonDir, "landing", StoredVerdict);
  const pending = new Map<string, Promise<Verdict>>();
  const cleanups: (() => void)[] = [];
  let opening: Promise<Objects> | undefined;
  const limit = pLimit(SEARCHES_AT_ONCE);

  const open = (anyCommit: string) =>
    (opening ??= openScratch(repo, anyCommit, { mayFetch }).then((scratch) => {
      cleanups.push(() => scratch.remove());
      return readObjects(scratch);
    }));

  const compare = memoize(async (head: string, tip: string) => {
    const objects = await open(tip);
    return { objects, divergence: await diverge(objects, head, tip) };
  });

  const descends = memoize((ancestor: string, commit: string) => isAncestor(repo, ancestor, commit));

  const landed = readLandings(repo).flatMap(({ trees }) => trees.filter(({ head, commit }) => head !== commit));

  /** The commit below `tip` that rimz made of `head`, if there is one. */
  async function landedAs(head: string, tip: string): Promise<string | undefined> {
    for (const { commit } of landed.filter((tree) => tree.head === head))
      if (await descends(commit, tip)) return commit;
    return undefined;
  }

  async function recall(key: string, head: string, tip: string, footing?: Footing): Promise<Verdict> {
    if (head === tip) return { tip, ahead: 0, proof: { method: "ancestor", commit: head }, final: true };
    const known = cache.get(key);
    const commit = known?.proof && known.tip === tip ? undefined : await landedAs(head, tip);
    if (commit) {
      const ahead = Number(await repo.git.text(["rev-list", "--count", head, `^${tip}`]));
      if (ahead > 0) return cache.set(key, { tip, ahead, proof: { method: "content", commit }, final: true });
    }
    if (known?.tip === tip) return known;
    if (known?.final && (await descends(known.tip, tip))) return cache.set(key, { ...known, tip });
    let ahead = 0;
    try {
      const { objects, divergence } = await compare(head, tip);
      ahead = divergence.own.length;
      const verdict = await limit(decide, objects, divergence, footing);
      return verdict.doubt ? verdict : cache.set(key, verdict);
    } catch (error) {
      const message = messageOf(error);
      const lacksFiles = !mayFetch && objectsNamedIn(message).length > 0 && (await isPartialClone(repo));
      return { tip, ahead, proof: null, final: false, doubt: lacksFiles ? PARTIAL : message };
    }
  }

  return {
    /** With a footing, only the commits after it need proof. */
    on(head: string, target: Branch, footing?: Footing) {
      const key = [head, target.ref, ...(footing ? [footing.commit, footing.landedAt] : [])].join(" ");
      const verdict = pending.get(key) ?? recall(key, head, target.commit, footing);
      pending.set(key, verdict);
      return verdict;
    },
    /** Opens the scratch repository on first use. */
    objects: open,
    compare,
    landedAs,
    isAncestor: descends,
    close() {
      cache.save();
      for (const cleanup of cleanups.splice(0)) cleanup();
    },
  };
}

async function decide(objects: Objects, divergence: Divergence, footing?: Footing): Promise<Verdict> {
  const { head, tip, own, theirs, forksOf } = divergence;
  const unproven = { tip, ahead: own.length, proof: null, final: false };
  const isCutShort = (commits: typeof own) =>
    objects.scratch.isShallow && commits.some(({ parents }) => parents.length === 0);

  if (own.length === 0) return { ...unproven, proof: { method: "ancestor", commit: head }, final: true };
  if (isCutShort(own)) return { ...unproven, doubt: SHALLOW };
  const finding = await proveContent(objects, divergence, footing);
  if (finding.outcome !== "witnessed") return isCutShort(theirs) ? { ...unproven, doubt: SHALLOW } : unproven;
  // Commits that cancel out are held by the fork itself, but only until the target takes the first of them.
  const final = !(await forksOf(head)).includes(finding.commit);
  return { ...unproven, proof: { method: "content", commit: finding.commit }, final };
}

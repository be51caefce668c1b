// What the room's worker does to checkpoint or reclaim a tree. The server never loads this.
import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../base/errors.ts";
import { type Reporter, silent } from "../../base/reporter.ts";
import { checkpointTurn } from "../../worktree/checkpoints/turns.ts";
import { assessTree } from "../../worktree/gate/assess.ts";
import { isClaim } from "../../worktree/gate/reasons.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import { openContext } from "../../worktree/open.ts";
import { type Reclaimed, reclaimTree } from "../../worktree/reclaim.ts";
import { removeTree } from "../../worktree/remove/remove.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { readTree, type Tree } from "../../worktree/tree/trees.ts";
import type { TreeSpec } from "../protocol.ts";
import type { Jobs, TreeFacts, Verdict } from "./git-worker.ts";

/** A later tree of the same name has the same git folder, and is none of this job's business. */
function treeOf({ adminDir, id }: TreeSpec): Tree | undefined {
  const tree = readTree(adminDir);
  return tree?.marker && tree.marker.id === (id ?? tree.marker.id) ? tree : undefined;
}

export async function checkpoint({ tree: spec, ...edge }: Jobs["checkpoint"]["ask"]): Promise<null> {
  const tree = treeOf(spec);
  if (tree) await checkpointTurn(await openContext(spec.repoRoot, silent, "read", { lenient: true }), tree, edge);
  return null;
}

export async function recheck(spec: TreeSpec): Promise<TreeFacts | null> {
  const tree = treeOf(spec);
  if (!tree) return null;
  const context = await openContext(spec.repoRoot, silent, "read", { lenient: true });
  return factsOf((await assessTree(context, tree, { askForge: "never" })).report);
}

function factsOf({ head, keeps }: TreeReport): TreeFacts {
  return { head, keeps: keeps.map(({ detail }) => detail) };
}

/** A verdict before it is put into words. */
export type Finding = Omit<Verdict, "lines" | "outcome"> & { result: Reclaimed };

export const reclaim = (spec: TreeSpec, reporter: Reporter) => decide(spec, reporter, reclaimTree);

export async function discard(spec: Jobs["discard"]["ask"], reporter: Reporter): Promise<Finding | null> {
  return decide(spec, reporter, (context, tree) => discardTree(context, tree, spec.facts), { mayAsk: false });
}

async function decide(
  spec: TreeSpec,
  reporter: Reporter,
  act: (context: Context, tree: Tree) => Promise<Reclaimed>,
  { mayAsk = true } = {},
): Promise<Finding | null> {
  const tree = treeOf(spec);
  if (!tree) return null;
  const context = await openContext(spec.repoRoot, reporter, "change", { lenient: true });
  try {
    const result = await act(context, tree);
    const keeps = result.outcome === "kept" ? result.blockers : [];
    // A tree that somebody has claimed is their business, whatever the user of the room would like.
    const isOpen = mayAsk && keeps.length > 0 && !keeps.some(isClaim);
    return { result, keeps, isOpen, facts: (isOpen && (await recheck(spec))) || undefined };
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return null;
    throw error;
  }
}

/** The answer covers only what the question showed: not later work, nor someone who has moved in since. */
async function discardTree(context: Context, tree: Tree, asked: TreeFacts | undefined): Promise<Reclaimed> {
  const { report } = await assessTree(context, tree, { askForge: "never" });
  const isAsAsked = isDeepStrictEqual(factsOf(report), asked) && !report.keeps.some(isClaim);
  return isAsAsked || report.keeps.length === 0
    ? removeTree(context, tree, { force: isAsAsked, requested: true })
    : { outcome: "kept", report, blockers: report.keeps };
}

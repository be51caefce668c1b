// What the room's worker does for each job. The server never loads this.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../base/errors.ts";
import { entryAt, namesIn } from "../../base/files.ts";
import { type Reporter, silent } from "../../base/reporter.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch } from "../../git/queries.ts";
import { findRepository } from "../../git/repository.ts";
import { currentTry } from "../../git/try-record.ts";
import { type Assessment, assessTree, assessTrees } from "../../worktree/gate/assess.ts";
import { isClaim } from "../../worktree/gate/reasons.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import { openContext } from "../../worktree/open.ts";
import { type Reclaimed, reclaimTree } from "../../worktree/reclaim.ts";
import { removeTree } from "../../worktree/remove/remove.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { listTrees, readTree, type Tree } from "../../worktree/tree/trees.ts";
import type { TreeSpec } from "../protocol.ts";
import type { Checkout, CheckoutFacts, Jobs, TreeFacts, Verdict } from "./git-worker.ts";

/** A later tree of the same name has the same git folder, and is none of this job's business. */
function treeOf({ adminDir, id }: TreeSpec): Tree | undefined {
  const tree = readTree(adminDir);
  return tree?.marker && tree.marker.id === (id ?? tree.marker.id) ? tree : undefined;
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

/** What the layers above the room know of the trees' checks, and the folder in which they write it. */
type CheckReader = (
  context: Context,
  assessed: Assessment[],
) => Promise<{ checks: CheckoutFacts["check"][]; folder: string }>;

export async function describe(root: string, checkouts: Checkout[], readChecks: CheckReader): Promise<CheckoutFacts[]> {
  if (!(await findRepository(root))) return [];
  const context = await openContext(root, silent, "read", { lenient: true });
  const { commonDir } = context.repo;
  const remotes = namesIn(join(commonDir, "refs/remotes")).map((name) => `refs/remotes/${name}`);
  const shared = ["", "refs/heads", ...remotes, "reftable"].map((name) => join(commonDir, name)).filter(entryAt);
  const trees = listTrees(context.repo).filter(({ path }) => checkouts.some(({ folder }) => folder === path));
  const assessments = await assessTrees(context, trees, { askForge: "never" });
  const { checks, folder: checksFolder } = await readChecks(context, assessments);
  shared.push(...[checksFolder].filter(entryAt));
  const facts = checkouts.map(async ({ channel, folder }): Promise<CheckoutFacts | []> => {
    const found = assessments.find(({ tree }) => tree.path === folder);
    if (found) {
      const { branch, empty, state, dirty } = found.report;
      return {
        channel,
        branch,
        state: empty ? "empty" : state,
        dirty,
        check: checks[assessments.indexOf(found)],
        gitFolders: [...shared, found.tree.adminDir],
      };
    }
    const top = (await findRepository(folder).catch(() => undefined))?.checkout;
    const git = top === undefined ? undefined : CheckoutGit.at(top);
    const branch = git && (await currentBranch({ git }).catch(() => undefined));
    const trying = top === context.repo.root ? currentTry(context.repo)?.name : undefined;
    return branch === undefined ? [] : { channel, branch, trying, state: null, dirty: false, gitFolders: shared };
  });
  return (await Promise.all(facts)).flat();
}

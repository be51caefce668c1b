// Runs one of the server's git errands: `room-trees ERRAND`, with JSON on stdin and stdout.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch } from "../../git/queries.ts";
import { findRepository } from "../../git/repository.ts";
import type { TreeSpec } from "../../room/protocol.ts";
import type { Checkout, CheckoutFacts, TreeFacts, Verdict } from "../../room/trees/errand.ts";
import { assessTree, assessTrees } from "../../worktree/gate/assess.ts";
import type { Keep } from "../../worktree/gate/reasons.ts";
import type { TreeReport } from "../../worktree/gate/report.ts";
import { openContext } from "../../worktree/open.ts";
import { type Reclaimed, reclaimTree } from "../../worktree/reclaim.ts";
import { removeTree } from "../../worktree/remove/remove.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { listTrees, readTree, type Tree } from "../../worktree/tree/trees.ts";
import { reclaimLines } from "../worktree/receipts.ts";

/** With any of these a tree is somebody else's business, whatever the user of the room would like. */
const CLAIMS = ["in-use", "leased", "locked", "incomplete"];

run(process.argv[2]).catch((error: unknown) => {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
});

async function run(errand: string | undefined): Promise<void> {
  const ask = JSON.parse(await text(process.stdin));
  if (errand === "describe") answer(await describe(ask.root, ask.checkouts));
  else answer(errand === "recheck" ? await recheck(ask) : await reclaim(ask, errand === "discard"));
}

function answer(value: unknown): void {
  process.stdout.write(JSON.stringify(value));
}

/** A later tree of the same name has the same git folder, and is none of this errand's business. */
function treeOf({ adminDir, id }: TreeSpec): Tree | undefined {
  const tree = readTree(adminDir);
  return tree?.marker && tree.marker.id === (id ?? tree.marker.id) ? tree : undefined;
}

async function recheck(spec: TreeSpec): Promise<TreeFacts | null> {
  const tree = treeOf(spec);
  if (!tree) return null;
  const context = await openContext(spec.repoRoot, silent, "read", { lenient: true });
  return factsOf((await assessTree(context, tree, { askForge: "never" })).row);
}

function factsOf({ head, keeps }: TreeReport): TreeFacts {
  return { head, keeps: keeps.map(({ detail }) => detail) };
}

async function reclaim(spec: TreeSpec & { facts?: TreeFacts }, discard: boolean): Promise<Verdict | null> {
  const tree = treeOf(spec);
  if (!tree) return null;
  const warnings: string[] = [];
  const reporter = { ...silent, warn: (warning: string) => warnings.push(`warning: ${warning}`) };
  const context = await openContext(spec.repoRoot, reporter, "change", { lenient: true });
  try {
    const result = await (discard ? discardTree(context, tree, spec.facts) : reclaimTree(context, tree));
    const keeps = result.outcome === "kept" ? result.blockers : [];
    const lines = reclaimLines(result);
    if (discard && result.outcome === "removed") lines[0] = `rimz: removed worktree ${tree.path}`;
    const isOpen = !discard && keeps.length > 0 && !keeps.some(isClaim);
    if (discard && result.outcome === "kept")
      lines.unshift(`rimz: worktree ${tree.name} has changed since the question`);
    return {
      outcome: result.outcome,
      keeps,
      isOpen,
      facts: (isOpen && (await recheck(spec))) || undefined,
      lines: [...lines, ...warnings],
    };
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return null;
    throw error;
  }
}

/** The answer covers only what the question showed: not later work, nor someone who has moved in since. */
async function discardTree(context: Context, tree: Tree, asked: TreeFacts | undefined): Promise<Reclaimed> {
  const { row } = await assessTree(context, tree, { askForge: "never" });
  const isAsAsked = isDeepStrictEqual(factsOf(row), asked) && !row.keeps.some(isClaim);
  return isAsAsked || row.keeps.length === 0
    ? removeTree(context, tree, { force: isAsAsked, requested: true })
    : { outcome: "kept", row, blockers: row.keeps };
}

function isClaim({ reason }: Keep): boolean {
  return CLAIMS.includes(reason);
}

async function describe(root: string, checkouts: Checkout[]): Promise<CheckoutFacts[]> {
  if (!(await findRepository(root))) return [];
  const context = await openContext(root, silent, "read", { lenient: true });
  const { commonDir } = context.repo;
  const shared = ["", "refs/heads", "refs/remotes/origin", "reftable"]
    .map((name) => join(commonDir, name))
    .filter(entryAt);
  const trees = listTrees(context.repo).filter(({ path }) => checkouts.some(({ folder }) => folder === path));
  const assessments = await assessTrees(context, trees, { askForge: "never" });
  const facts = checkouts.map(async ({ channel, folder }): Promise<CheckoutFacts | []> => {
    const found = assessments.find(({ tree }) => tree.path === folder);
    if (found) {
      const { branch, empty, state, dirty } = found.row;
      return { channel, branch, state: empty ? "empty" : state, dirty, gitFolders: [...shared, found.tree.adminDir] };
    }
    const top = (await findRepository(folder).catch(() => undefined))?.checkout;
    const git = top === undefined ? undefined : CheckoutGit.at(top);
    const branch = git && (await currentBranch({ git }).catch(() => undefined));
    return branch === undefined ? [] : { channel, branch, state: null, dirty: false, gitFolders: shared };
  });
  return (await Promise.all(facts)).flat();
}

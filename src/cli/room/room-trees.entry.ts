// Runs one of the server's git errands: `room-trees ERRAND`, with JSON on stdin and stdout.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch } from "../../git/queries.ts";
import { findRepository } from "../../git/repository.ts";
import type { TreeSpec } from "../../room/protocol.ts";
import type { Checkout, CheckoutFacts, Verdict } from "../../room/trees/errand.ts";
import { assessTree, assessTrees } from "../../worktree/gate/assess.ts";
import type { Keep } from "../../worktree/gate/reasons.ts";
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
  const answer =
    errand === "describe" ? await describe(ask.root, ask.checkouts) : await reclaim(ask, errand === "discard");
  process.stdout.write(JSON.stringify(answer));
}

async function reclaim({ repoRoot, adminDir }: TreeSpec, discard: boolean): Promise<Verdict | null> {
  const tree = readTree(adminDir);
  if (!tree?.marker) return null;
  const warnings: string[] = [];
  const reporter = { ...silent, warn: (warning: string) => warnings.push(`warning: ${warning}`) };
  const context = await openContext(repoRoot, reporter, "change", { lenient: true });
  try {
    const result = await (discard ? discardTree(context, tree) : reclaimTree(context, tree));
    const keeps = result.outcome === "kept" ? result.blockers : [];
    const lines = reclaimLines(result);
    if (discard && result.outcome === "removed") lines[0] = `rimz: removed worktree ${tree.path}`;
    return {
      outcome: result.outcome,
      keeps,
      isOpen: keeps.length > 0 && !keeps.some(isClaim),
      lines: [...lines, ...warnings],
    };
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return null;
    throw error;
  }
}

/** The question may have stood for hours, and its answer does not cover someone who has moved in since. */
async function discardTree(context: Context, tree: Tree): Promise<Reclaimed> {
  const { row } = await assessTree(context, tree);
  const blockers = row.keeps.filter(isClaim);
  return blockers.length > 0
    ? { outcome: "kept", row, blockers }
    : removeTree(context, tree, { force: true, requested: true });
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

// Runs one of the server's git errands: `room-trees ERRAND`, with JSON on stdin and stdout.
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { hasCode, messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { findRepository } from "../../git/repository.ts";
import { askGit } from "../../git/run.ts";
import type { TreeSpec } from "../../room/protocol.ts";
import type { Checkout, CheckoutFacts, Verdict } from "../../room/trees/errand.ts";
import { assessTree, assessTrees } from "../../worktree/gate/assess.ts";
import type { Keep } from "../../worktree/gate/reasons.ts";
import { openContext } from "../../worktree/open.ts";
import { removeTree } from "../../worktree/remove.ts";
import { reclaimTree } from "../../worktree/sweep.ts";
import { listTrees, readTree } from "../../worktree/trees.ts";
import { removalNotes } from "../worktree/receipts.ts";

/** With any of these a tree is somebody else's business, whatever the user of the room would like. */
const CLAIMS = ["in-use", "leased", "locked", "incomplete"];

try {
  const errand = process.argv[2];
  const ask = JSON.parse(await text(process.stdin));
  const answer =
    errand === "describe" ? await describe(ask.root, ask.checkouts) : await remove(ask, errand === "discard");
  process.stdout.write(JSON.stringify(answer));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}

async function remove({ repoRoot, adminDir }: TreeSpec, force: boolean): Promise<Verdict> {
  const remarks: string[] = [];
  const isClaim = ({ reason }: Keep) => CLAIMS.includes(reason);
  const kept = (keeps: Keep[], isOpen: boolean): Verdict => ({ outcome: "kept", keeps, isOpen, remarks });
  const tree = readTree(adminDir);
  if (!tree?.marker) return { outcome: "gone" };
  const context = await openContext(
    repoRoot,
    { ...silent, warn: (warning) => remarks.push(`warning: ${warning}`) },
    { lenient: true },
  );
  // The question may have stood for hours, and the answer covers only the work that it was about.
  const claims = force ? (await assessTree(context, tree)).row.keeps.filter(isClaim) : [];
  if (claims.length > 0) return kept(claims, false);
  try {
    const removal = await (force ? removeTree(context, tree, { force }) : reclaimTree(context, tree));
    if (removal.outcome === "kept") return kept(removal.blockers, !removal.blockers.some(isClaim) && !tree.marker.pool);
    const notes = removalNotes(tree.name, removal.branch, removal.saved).map((note) => `  ${note}`);
    return { outcome: "removed", remarks: [...notes, ...remarks] };
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return { outcome: "gone" };
    throw error;
  }
}

async function describe(root: string, checkouts: Checkout[]): Promise<CheckoutFacts[]> {
  if (!(await findRepository(root))) return [];
  const context = await openContext(root, silent, { lenient: true });
  const { commonDir } = context.repo;
  const shared = ["", "refs/heads", "refs/remotes/origin", "reftable"]
    .map((name) => join(commonDir, name))
    .filter(entryAt);
  const trees = listTrees(context.repo).filter(({ path }) => checkouts.some(({ folder }) => folder === path));
  const assessments = await assessTrees(context, trees);
  const facts = checkouts.map(async ({ channel, folder }): Promise<CheckoutFacts | []> => {
    const found = assessments.find(({ tree }) => tree.path === folder);
    if (found) {
      const { branch, empty, state, dirty } = found.row;
      return { channel, branch, state: empty ? "empty" : state, dirty, gitFolders: [...shared, found.tree.adminDir] };
    }
    const branch = await askGit(folder, ["branch", "--show-current"]).catch(() => undefined);
    return branch === undefined
      ? []
      : { channel, branch: branch || null, state: null, dirty: false, gitFolders: shared };
  });
  return (await Promise.all(facts)).flat();
}

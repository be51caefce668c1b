// A candidate's work in git: committing what it left behind, and seeing whether it is still at it.
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { someOf } from "../../base/text.ts";
import { fromBytes, rawEntryAt } from "../../git/raw-paths.ts";
import { commitMessage } from "../../tasks/unattended.ts";
import { commitWork } from "../../worktree/commit/commit-work.ts";
import { openSeedFinder } from "../../worktree/commit/seed-finder.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { measureChanges } from "../grading/changes.ts";
import { flagFor } from "../grading/flags.ts";
import { treeNameOf } from "../records.ts";
import { type CandidateContext, record, tagOf } from "./context.ts";
import { scaffoldingTest, secretsOf } from "./scaffolding.ts";

/** Commits what is uncommitted, and records how the result differs from the base. */
export async function saveWork(context: CandidateContext): Promise<void> {
  const { repo, race, candidate, tree, log, stop } = context;
  const base = race.base.commit;
  const secrets = secretsOf(candidate);
  const leftOut = await commitWork(context, tree, {
    message: commitMessage(race.prompt),
    base,
    ownBranch: treeNameOf(race, candidate),
    secrets,
    leavesOut: scaffoldingTest(candidate),
    tag: tagOf(race, candidate),
    stop,
  });
  if (leftOut.length > 0) log.note(`seeds and their copies stay out of the commit: ${someOf(leftOut)}`);

  const head = await headOf(tree);
  const [commits, { changes, flags }, seeds] = await Promise.all([
    countCommits(context),
    measureChanges(repo, base, head, race.test_command),
    openSeedFinder(context, tree, base, secrets).then((finder) => finder.inHistory(head)),
  ]);
  record(context, { head, commits, changes, flags: [...flags, ...flagFor("committed-seeds", seeds)], unsaved: false });
}

export function headOf(tree: Tree): Promise<string> {
  return tree.git.withoutFiles().text(["rev-parse", "--verify", "HEAD"]);
}

export async function countCommits({ race, tree }: CandidateContext): Promise<number> {
  return Number(await tree.git.text(["rev-list", "--count", `${race.base.commit}..HEAD`, "--"]));
}

/** When a file was last edited or a commit made. Some agents print nothing until they are done. */
export async function lastChangeIn(tree: Tree): Promise<number> {
  // Unlike a status, a listing reads no file, and so runs no filter.
  const list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const paths = await tree.git.bytes(list).then(fromBytes, () => []);
  const entries = [entryAt(join(tree.adminDir, "logs/HEAD")), ...paths.map((path) => rawEntryAt(tree.path, path))];
  // Not mtime, which a program can set to the future.
  return entries.reduce((latest, entry) => Math.max(latest, entry?.ctimeMs ?? 0), 0);
}

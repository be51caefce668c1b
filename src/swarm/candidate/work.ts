// A candidate's work in git: committing what it left behind, and seeing whether it is still at it.
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { fromBytes, rawEntryAt } from "../../git/raw-paths.ts";
import { commitWork } from "../../worktree/commit/commit-work.ts";
import { openSeedFinder } from "../../worktree/commit/seed-finder.ts";
import { someOf } from "../../worktree/gate/reasons.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import { measureChanges } from "../grading/changes.ts";
import { flagFor } from "../grading/flags.ts";
import { treeNameOf } from "../records.ts";
import { scaffoldingTest, secretsOf } from "./scaffolding.ts";
import { record, type Site, tagOf } from "./site.ts";

/** Commits what is uncommitted, and records how the result differs from the base. */
export async function saveWork(site: Site): Promise<void> {
  const { repo, task, candidate, tree, log, stop } = site;
  const base = task.base.commit;
  const secrets = secretsOf(candidate);
  const leftOut = await commitWork(site, tree, {
    message: commitMessage(task.prompt),
    base,
    ownBranch: treeNameOf(task, candidate),
    secrets,
    leavesOut: scaffoldingTest(candidate),
    tag: tagOf(task, candidate),
    stop,
  });
  if (leftOut.length > 0) log.note(`seeds and their copies stay out of the commit: ${someOf(leftOut)}`);

  const head = await headOf(tree);
  const [commits, { changes, flags }, seeds] = await Promise.all([
    countCommits(site),
    measureChanges(repo, base, head, task.test_command),
    openSeedFinder(site, tree, base, secrets).then((finder) => finder.inHistory(head)),
  ]);
  record(site, { head, commits, changes, flags: [...flags, ...flagFor("committed-seeds", seeds)], unsaved: false });
}

/** The prompt, with its first line cut to the length of a subject. */
export function commitMessage(prompt: string): string {
  const text = prompt.trim().replaceAll("\r\n", "\n");
  const subject = Array.from(text.split("\n", 1)[0] ?? "");
  const shortened = subject.length > 72 ? `${subject.slice(0, 71).join("")}…` : subject.join("");
  return shortened === text ? text : `${shortened}\n\n${text.slice(0, 4000)}`;
}

export function headOf(tree: Tree): Promise<string> {
  return tree.git.withoutFiles().text(["rev-parse", "--verify", "HEAD"]);
}

export async function countCommits({ task, tree }: Site): Promise<number> {
  return Number(await tree.git.text(["rev-list", "--count", `${task.base.commit}..HEAD`, "--"]));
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

// A candidate's work in git: committing what it left behind, and seeing whether it is still at it.
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { NO_HOOKS_FLAGS } from "../../git/hooks.ts";
import type { Repository } from "../../git/repository.ts";
import { fromBytes, rawEntryAt } from "../../worktree/gate/raw-paths.ts";
import { requireIntact, type Tree } from "../../worktree/trees.ts";
import { measureChanges } from "../grading/changes.ts";
import { type Candidate, logPathOf, treeNameOf } from "../records.ts";
import { collect, record, runIn, type Site } from "./site.ts";

/**
 * Adding a file can run a filter that lives in the tree, so this is one of the candidate's own steps, confined like the
 * rest. It first brings the branch along if the agent left it. Arguments: BRANCH MESSAGE PATHSPEC...
 */
const COMMIT_SCRIPT = `
git() { command git ${NO_HOOKS_FLAGS} -c gc.auto=0 -c maintenance.auto=false "$@"; }
branch=$1 message=$2; shift 2
if [ "$(git symbolic-ref -q HEAD)" != "refs/heads/$branch" ] && git merge-base --is-ancestor "refs/heads/$branch" HEAD
then git checkout -q -B "$branch"; fi
git add --all -- . "$@" || exit
git diff-index --cached --quiet HEAD -- || git commit -q --no-gpg-sign --cleanup=whitespace -m "$message"`;

const COMMIT_TIMEOUT_MS = 10 * 60_000;
/** Beyond this many, untracked files are remembered by their folders. */
const MOST_PATHS = 1000;

const STAND_IN_IDENTITY = {
  GIT_AUTHOR_NAME: "rimz",
  GIT_AUTHOR_EMAIL: "rimz@localhost",
  GIT_COMMITTER_NAME: "rimz",
  GIT_COMMITTER_EMAIL: "rimz@localhost",
};

/** Commits what is uncommitted, and records how the result differs from the base. */
export async function saveWork(site: Site): Promise<void> {
  const { repo, task, candidate, tree } = site;
  await collect(repo, tree);
  requireIntact(tree);
  // Git refuses to exclude a path that has since become ignored.
  const untracked = await listUntracked(tree);
  const excluded = candidate.scaffolding.filter((path) => untracked.some((other) => isAtOrBelow(path, other)));
  const pathspecs = excluded.map((path) => `:(exclude,literal)${path}`);
  const hasIdentity = (await repo.git.run(["var", "GIT_COMMITTER_IDENT"])).status === 0;

  const { exitCode } = await runIn(site, {
    argv: ["/bin/sh", "-c", COMMIT_SCRIPT, "sh", treeNameOf(task, candidate), commitMessage(task.prompt), ...pathspecs],
    env: {
      ...(task.isolation.mode === "host" && { GIT_DIR: tree.adminDir, GIT_WORK_TREE: tree.path }),
      ...(!hasIdentity && STAND_IN_IDENTITY),
    },
    limit: { ms: COMMIT_TIMEOUT_MS },
  });
  const head = await headOf(tree);
  record(site, { head, commits: await countCommits(site), ...(await measureChanges(repo, task.base.commit, head)) });
  if (exitCode !== 0)
    throw new RimzError("GIT_FAILED", "its work could not be committed", `see ${logPathOf(repo, task, candidate)}`);
}

/** The prompt, with its first line cut to the length of a subject. */
export function commitMessage(prompt: string): string {
  const text = prompt.trim().replaceAll("\r\n", "\n");
  const subject = Array.from(text.split("\n", 1)[0] ?? "");
  const shortened = subject.length > 72 ? `${subject.slice(0, 71).join("")}…` : subject.join("");
  return shortened === text ? text : `${shortened}\n\n${text.slice(0, 4000)}`;
}

/** The last commit in its tree, or the last that was seen if the tree is gone. */
export async function currentHead(repo: Repository, tree: Tree | undefined, candidate: Candidate) {
  if (!tree) return candidate.head;
  await collect(repo, tree);
  return headOf(tree);
}

function headOf(tree: Tree): Promise<string> {
  return tree.git.withoutFiles().text(["rev-parse", "--verify", "HEAD"]);
}

export async function countCommits({ task, tree }: Site): Promise<number> {
  return Number(await tree.git.text(["rev-list", "--count", `${task.base.commit}..HEAD`, "--"]));
}

export async function untrackedPaths(tree: Tree): Promise<string[]> {
  const files = await listUntracked(tree);
  return files.length <= MOST_PATHS ? files : (await listUntracked(tree, "--directory")).slice(0, MOST_PATHS);
}

export function isScaffolding({ scaffolding }: Candidate, path: string): boolean {
  return scaffolding.some((known) => isAtOrBelow(known, path));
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

function listUntracked(tree: Tree, ...flags: string[]): Promise<string[]> {
  return tree.git.fields(["ls-files", "-z", "--others", "--exclude-standard", ...flags]);
}

function isAtOrBelow(path: string, other: string): boolean {
  return other === path || (path.endsWith("/") && other.startsWith(path));
}

// Rebases, merges and the like that are under way. Git has no query for them: the state that it keeps in files is
// looked for as its own prompt script does, and the state that it keeps in refs is asked for.
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { entryAt, namesIn, readText } from "../base/files.ts";
import { branchRef, refsAt } from "./queries.ts";
import { adminDirsOf, type Repository } from "./repository.ts";
import type { Git } from "./run.ts";

export interface Operation {
  /** Completes "in the middle of ...". */
  name: string;
  /** The git command that gives it up. */
  abort: string;
  /** For one that has detached HEAD: the commit or branch that it started from. */
  startedFrom?: string;
  /** The full name of the branch that it will go back to. */
  branch?: string;
}

const KINDS: [trace: string, name: string, abort: string][] = [
  ["rebase-merge", "a rebase", "rebase --abort"],
  ["rebase-apply/applying", "a patch series", "am --abort"],
  ["rebase-apply", "a rebase", "rebase --abort"],
  ["MERGE_HEAD", "a merge", "merge --abort"],
  ["CHERRY_PICK_HEAD", "a cherry-pick", "cherry-pick --abort"],
  ["REVERT_HEAD", "a revert", "revert --abort"],
  ["sequencer", "a cherry-pick or revert", "cherry-pick --quit"],
  ["BISECT_LOG", "a bisect", "bisect reset"],
];

const REF_TRACES = ["CHERRY_PICK_HEAD", "REVERT_HEAD"];
const OTHER_REFS = ["ORIG_HEAD", "REBASE_HEAD", "BISECT_HEAD", "MERGE_AUTOSTASH", "AUTO_MERGE"];
const STATE_FILES = ["rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "BISECT_LOG", "BISECT_START"];
/** The refs that each checkout has for itself. */
const OWN_REFS = ["refs/bisect", "refs/rewritten", "refs/worktree"];

/** The operation in each of these checkouts that has one, by its git directory. It takes one call of git. */
export async function findOperations(repo: Repository, adminDirs: string[]): Promise<Map<string, Operation>> {
  const refOf = (adminDir: string, name: string) =>
    `${adminDir === repo.commonDir ? "main-worktree" : `worktrees/${basename(adminDir)}`}/${name}`;
  const refs = adminDirs.flatMap((adminDir) => REF_TRACES.map((name) => refOf(adminDir, name)));
  const answers = await repo.git.text(["cat-file", "--batch-check"], { input: refs.map((ref) => `${ref}\n`).join("") });
  const absent = new Set(answers.split("\n"));

  const operations = new Map<string, Operation>();
  for (const adminDir of adminDirs) {
    const kind = KINDS.find(([trace]) =>
      REF_TRACES.includes(trace) ? !absent.has(`${refOf(adminDir, trace)} missing`) : entryAt(join(adminDir, trace)),
    );
    if (kind) operations.set(adminDir, { name: kind[1], abort: kind[2], ...startOf(adminDir) });
  }
  return operations;
}

export async function findOperation(repo: Repository, adminDir: string): Promise<Operation | undefined> {
  return (await findOperations(repo, [adminDir])).get(adminDir);
}

/** The operation, in any checkout, that will go back to this branch. */
export async function findOperationOn(repo: Repository, ref: string): Promise<Operation | undefined> {
  const adminDirs = [repo.commonDir, ...adminDirsOf(repo)].filter((folder) => startOf(folder).branch === ref);
  return adminDirs.length > 0 ? [...(await findOperations(repo, adminDirs)).values()][0] : undefined;
}

/** For a repository that rimz made itself, whose refs are files, and in which it would rather not start git. */
export function hasOperationFiles(gitDir: string): boolean {
  return KINDS.some(([trace]) => entryAt(join(gitDir, trace)));
}

/** The revisions, some of which may not exist, that a checkout holds in its own refs and in an operation's state. */
export async function revisionsHeldBy({ git, adminDir }: { git: Git; adminDir: string }): Promise<string[]> {
  const files = STATE_FILES.map((name) => join(adminDir, name)).flatMap((path) =>
    entryAt(path)?.isDirectory() ? namesIn(path).map((name) => join(path, name)) : [path],
  );
  const mentioned = files
    .filter((path) => entryAt(path)?.isFile())
    .flatMap((path) => readFileSync(path, "latin1").match(/\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g) ?? []);
  return [...mentioned, ...REF_TRACES, ...OTHER_REFS, ...(await refsAt({ git }, ...OWN_REFS)).values()];
}

/** Drops an operation's state and the checkout's own refs. `git reset` clears the rest. */
export async function dropOperation({ git, adminDir }: { git: Git; adminDir: string }): Promise<void> {
  for (const name of STATE_FILES) rmSync(join(adminDir, name), { recursive: true, force: true });
  const refs = [...(await refsAt({ git }, ...OWN_REFS)).keys(), "BISECT_HEAD", "REBASE_HEAD"];
  await git.text(["update-ref", "--no-deref", "--stdin"], { input: refs.map((ref) => `delete ${ref}\n`).join("") });
}

function startOf(adminDir: string): Pick<Operation, "startedFrom" | "branch"> {
  // Looking first spares an exception for each absent file of each checkout.
  const read = (...names: string[]) =>
    names.map((name) => entryAt(`${adminDir}/${name}`) && readText(`${adminDir}/${name}`)?.trim()).find(Boolean);
  const rebased = read("rebase-merge/orig-head", "rebase-apply/orig-head");
  if (rebased) return { startedFrom: rebased, branch: read("rebase-merge/head-name", "rebase-apply/head-name") };
  const bisected = read("BISECT_START");
  if (!bisected || /^[0-9a-f]{40,}$/.test(bisected)) return { startedFrom: bisected };
  return { startedFrom: branchRef(bisected), branch: branchRef(bisected) };
}

import { realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { askGit, git, gitFailure, runGit } from "./run.ts";

export interface Repository {
  /** The main checkout, wherever the caller stands. A bare repository has none, and this is the folder that holds it. */
  root: string;
  /** The git directory that all the checkouts share. */
  commonDir: string;
  name: string;
  bare: boolean;
  /** The checkout that the caller stands in, if any. */
  checkout: string | undefined;
}

export async function openRepository(directory: string): Promise<Repository> {
  const repo = await findRepository(directory);
  if (repo) return repo;
  throw new RimzError(
    "NOT_A_REPO",
    `${resolve(directory)} is not in a git repository`,
    "change to a repository, or start one with `git init`",
  );
}

export async function findRepository(directory: string): Promise<Repository | undefined> {
  if (!entryAt(directory)) return undefined;
  // Outside a checkout --show-toplevel fails, but only after the others have printed.
  const queries = ["--git-common-dir", "--git-dir", "--show-toplevel"];
  const args = ["rev-parse", "--path-format=absolute"];
  const result = await runGit(directory, [...args, ...queries]);
  let answers: (string | undefined)[] = result.stdout.toString().split("\n").slice(0, -1);
  if (answers.length === 0) {
    if (/not a git repository|cannot change to/.test(result.stderr)) return undefined;
    throw gitFailure(args, result);
  }
  if (answers.some((answer) => !answer?.startsWith("/")) || answers.length > queries.length) {
    // A path holds a newline, and rev-parse has no -z.
    answers = await Promise.all(queries.map((query) => git(directory, [...args, query]).catch(() => undefined)));
  }

  const [commonDir = "", gitDir, checkout] = answers;
  const { root, bare } = checkout && gitDir === commonDir ? { root: checkout, bare: false } : await findRoot(commonDir);
  return { root, commonDir, name: bare ? basename(root).replace(/\.git$/, "") : basename(root), bare, checkout };
}

async function findRoot(commonDir: string): Promise<{ root: string; bare: boolean }> {
  const [worktree, bare] = await Promise.all([
    askGit(commonDir, ["--git-dir", commonDir, "config", "core.worktree"]),
    askGit(commonDir, ["--git-dir", commonDir, "config", "--type=bool", "core.bare"]),
  ]);
  // A submodule keeps its git directory inside the superproject's, and names its checkout.
  if (worktree) return { root: realpathSync(resolve(commonDir, worktree)), bare: false };
  if (bare !== "true" && basename(commonDir) === ".git") return { root: dirname(commonDir), bare: false };
  // In the common bare layout, project/.git is the repository or a file that points at project/.bare.
  const parent = dirname(commonDir);
  const pointer = await runGit(parent, ["rev-parse", "--resolve-git-dir", ".git"]);
  const pointsHere = pointer.status === 0 && resolve(parent, pointer.stdout.toString().slice(0, -1)) === commonDir;
  return { root: pointsHere ? parent : commonDir, bare: true };
}

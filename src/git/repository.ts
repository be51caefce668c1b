import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RimzError } from "../base/errors.ts";
import { entryAt, namesIn } from "../base/files.ts";
import { readConfig } from "./config.ts";
import { gitFailure } from "./failure.ts";
import { NO_HOOKS } from "./hooks.ts";
import { Git } from "./run.ts";
import { holdsForeignCode } from "./trust.ts";

export interface Repository {
  /** The main checkout, wherever the caller stands. A bare repository has none, and this is the folder that holds it. */
  root: string;
  /** The git directory that all the checkouts share. */
  commonDir: string;
  name: string;
  bare: boolean;
  /** The checkout that the caller stands in, if any. */
  checkout: string | undefined;
  /** For what the checkouts share: refs, objects, config and remotes. It runs in the main checkout, never in a tree. */
  git: Git;
}

/** For commands that need no repository, and must not find one. */
export const gitAlone = new Git(() => ({ directory: "/", env: { GIT_DIR: "/dev/null" } }));

/** Only for asking where things are, which runs nothing. */
const searchingFrom = (directory: string) => new Git(() => ({ directory }));

/** Under `safe.bareRepository=explicit`, git works in a bare repository only when it is named as one. */
const namingGitDir = (directory: string, gitDir: string) => new Git(() => ({ directory, env: { GIT_DIR: gitDir } }));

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
  const result = await searchingFrom(directory).run([...args, ...queries]);
  let answers: (string | undefined)[] = result.stdout.toString().split("\n").slice(0, -1);
  if (answers.length === 0) {
    if (/not a git repository|cannot change to/.test(result.stderr)) return undefined;
    if (result.stderr.includes("Unable to read current working directory"))
      throw new RimzError(
        "NOT_A_REPO",
        "the folder that you stand in has been deleted",
        "change to the main checkout, then run the command again",
      );
    throw gitFailure(args, result);
  }
  if (answers.some((answer) => !answer?.startsWith("/")) || answers.length > queries.length) {
    // A path holds a newline, and rev-parse has no -z.
    answers = await Promise.all(
      queries.map((query) =>
        searchingFrom(directory)
          .text([...args, query])
          .catch(() => undefined),
      ),
    );
  }

  const [commonDir = "", gitDir, checkout] = answers;
  const { root, bare } = checkout && gitDir === commonDir ? { root: checkout, bare: false } : await findRoot(commonDir);
  const name = bare ? basename(root).replace(/\.git$/, "") : basename(root);
  const git = bare
    ? namingGitDir(root, commonDir)
    : new Git(() => ({ directory: root, config: holdsForeignCode(commonDir) ? NO_HOOKS : {} }));
  return { root, commonDir, name, bare, checkout, git };
}

/** The git directory of each linked checkout. */
export function adminDirsOf({ commonDir }: Repository): string[] {
  return namesIn(join(commonDir, "worktrees")).map((id) => join(commonDir, "worktrees", id));
}

/** Git does not record where the checkout of a `--separate-git-dir` is, and a linked tree has to find it. */
export async function noteMainCheckout({ root, commonDir, bare, git }: Repository): Promise<void> {
  if (!bare && dirname(commonDir) !== root) await git.text(["config", "rimz.checkout", root]);
}

async function findRoot(commonDir: string): Promise<{ root: string; bare: boolean }> {
  const keys = "^(core.worktree|core.bare|rimz.checkout)$";
  const settings = new Map(await readConfig(namingGitDir(commonDir, commonDir), keys, "--type=bool-or-str"));
  const [worktree, noted] = [settings.get("core.worktree"), settings.get("rimz.checkout")];
  const pointsHere = async (folder: string) => {
    const { status, stdout } = await searchingFrom(folder).run(["rev-parse", "--resolve-git-dir", ".git"]);
    return status === 0 && resolve(folder, stdout.toString().slice(0, -1)) === commonDir;
  };

  // A submodule keeps its git directory inside the superproject's, and names its checkout.
  if (worktree) return { root: realpathSync(resolve(commonDir, worktree)), bare: false };
  if (noted && (await pointsHere(noted))) return { root: noted, bare: false };
  const parent = dirname(commonDir);
  if (settings.get("core.bare") !== "true" && basename(commonDir) === ".git") return { root: parent, bare: false };
  // In the common bare layout, project/.git is the repository or a file that points at project/.bare.
  return { root: (await pointsHere(parent)) ? parent : commonDir, bare: true };
}

import { availableParallelism } from "node:os";
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import type { Git } from "../../git/run.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { prepareGitCrypt, settleDecryptedFiles } from "./git-crypt.ts";

const SUBMODULE_TIMEOUT_MS = 30 * 60_000;

/** The git for a command that writes many files: in parallel, unless the user has chosen otherwise. */
export async function parallelGit({ repo }: Context, tree: Tree): Promise<Git> {
  const workers = (await repo.git.ask(["config", "checkout.workers"])) ?? String(Math.min(availableParallelism(), 8));
  return tree.git.with({ config: { "checkout.workers": workers } });
}

/** Fills an empty tree, as `git worktree add` would have. */
export async function checkOut(context: Context, tree: Tree, commit: string): Promise<void> {
  context.reporter.step(`checking out ${tree.name}`);
  const git = await parallelGit(context, tree);
  await prepareGitCrypt(context.repo, tree);
  await git.text(["reset", "--quiet", "--hard", "--no-recurse-submodules"]);
  await settleDecryptedFiles(tree);
  const hook = await tree.git
    .withHooks()
    .run(["hook", "run", "--ignore-missing", "post-checkout", "--", "0".repeat(commit.length), commit, "1"]);
  if (hook.status !== 0)
    context.reporter.warn(
      `git's post-checkout hook failed in ${tree.name}: ${hook.stderr || `exit status ${hook.status}`}`,
    );
}

/** `present` says that the tree has submodules checked out, which must follow it whatever the config says. */
export async function checkOutSubmodules(
  { config, reporter }: Context,
  tree: Tree,
  { present = false } = {},
): Promise<void> {
  if (!(present || config.agents.worktree.submodules) || !entryAt(join(tree.path, ".gitmodules"))) return;
  if (tree.marker.untrusted)
    return reporter.warn(
      "a pull request's submodules are not fetched unasked; run `git submodule update --init --recursive` there",
    );
  reporter.step(`checking out the submodules of ${tree.name}`);
  const { status, stderr } = await tree.git
    .withHooks()
    .run(["submodule", "--quiet", "update", "--init", "--recursive"], {
      timeoutMs: SUBMODULE_TIMEOUT_MS,
    });
  if (status === 0) return;
  const cause = /^fatal: .*/m.exec(stderr)?.[0] ?? stderr;
  throw new RimzError(
    "FETCH_FAILED",
    `could not check out the submodules: ${cause}`,
    "check their remotes, or run `rimz config set agents.worktree.submodules false`",
  );
}

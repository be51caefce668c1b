// Puts a record's contents into a tree that has just been registered.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { readBranches } from "../../git/branches.ts";
import { branchRef, commitOf } from "../../git/queries.ts";
import { fromBytes, onDisk, toBytes } from "../../git/raw-paths.ts";
import { gitAlone } from "../../git/repository.ts";
import { hookFor, runHook } from "../hooks.ts";
import { parallelGit } from "../register/checkout.ts";
import { prepareGitCrypt, settleDecryptedFiles } from "../register/git-crypt.ts";
import { installPushGuard } from "../register/push-guard.ts";
import type { BranchPoint } from "../register/register.ts";
import { applySeeds } from "../seed/apply.ts";
import { seedSource } from "../seed/source.ts";
import { syncDependencies } from "../sync/sync.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";
import { refreshExcludes } from "../tree/excludes.ts";
import type { Tree } from "../tree/trees.ts";
import { unpack } from "../undo/archive.ts";
import { deleteSaved } from "../undo/delete-saved.ts";
import { FileListing } from "../undo/file-listing.ts";
import { restoreHomes } from "../undo/homes.ts";
import { asidePath, PARTS, type Saved, startOf } from "../undo/records.ts";

export async function refill(
  context: Context,
  tree: Tree,
  saved: Saved,
  { commit, branch }: BranchPoint,
): Promise<void> {
  const { repo, reporter } = context;
  const { folder, record } = saved;
  reporter.step(`restoring ${tree.name}`);
  await unpack(join(folder, PARTS.admin), tree.adminDir);
  await refreshExcludes(repo);
  // The saved HEAD may name another branch, or be in another ref format than the repository now has.
  if (branch !== null) await tree.git.text(["symbolic-ref", "HEAD", branchRef(branch)]);
  else await detachAt(tree, commit);
  await prepareGitCrypt(repo, tree);
  await checkOutIndex(context, tree, folder, commit === startOf(record) ? undefined : commit);
  await settleDecryptedFiles(tree);

  await unpackFiles(saved, tree);
  await restoreHomes(saved, tree);
  await applySeeds(context, tree, { source: await seedSource(repo), copies: record.unchanged_seeds, links: [] });
  for (const [path, gitDir] of Object.entries(record.submodules))
    await reconnectSubmodule(join(tree.path, path), join(tree.adminDir, gitDir));

  const own = record.own_branch;
  if (own && own.name !== record.branch && !(await readBranches(repo)).has(branchRef(own.name))) {
    await withRepositoryLock(repo, () => repo.git.text(["branch", "--no-track", "--", own.name, own.tip]));
  }
  await installPushGuard(context, tree.marker);
}

/** The removal undid the tree's setup, so it is done again. The hook may write files, and the saved ones must win. */
export async function prepare(context: Context, tree: Tree, saved: Saved, { branch }: BranchPoint): Promise<void> {
  const { config, reporter } = context;
  await syncDependencies(context, tree).catch((error: unknown) => reporter.warn(messageOf(error)));
  const failure = await runHook(context, "created", tree, branch);
  if (failure) reporter.warn(failure.message);
  if (hookFor(config, "created", tree.marker)) await unpackFiles(saved, tree);
}

/** What was still being written when the tree went is moved rather than copied, so that its writer can go on. */
export function moveInLateFiles({ reporter }: Context, saved: Saved, { path: root }: Tree): void {
  const aside = asidePath(saved);
  try {
    for (const path of new FileListing(aside, [".git"]).paths) {
      mkdirSync(onDisk(root, dirname(path)), { recursive: true });
      renameSync(onDisk(aside, path), onDisk(root, path));
    }
    deleteSaved({ root: aside, isSaved: (path) => path === ".git", regenerable: [] });
  } catch (error) {
    reporter.warn(`the files that were written last stay in ${aside}: ${messageOf(error)}`);
  }
}

async function unpackFiles({ folder }: Saved, { path }: Tree): Promise<void> {
  await unpack(join(folder, PARTS.files), path);
  await unpack(join(folder, PARTS.folders), path);
}

async function detachAt(tree: Tree, commit: string): Promise<void> {
  if ((await commitOf(tree, "HEAD")) !== commit) await tree.git.text(["update-ref", "--no-deref", "HEAD", commit]);
}

/** Writes the files of the saved index, less those that were edited or deleted. `movedTo` replaces that index. */
async function checkOutIndex(context: Context, tree: Tree, folder: string, movedTo: string | undefined): Promise<void> {
  const git = await parallelGit(context, tree);
  if (movedTo || !entryAt(join(tree.adminDir, "index"))) {
    await git.text(["reset", "--quiet", "--hard", "--no-recurse-submodules"]);
    return;
  }
  const changed = new Set(fromBytes(readFileSync(join(folder, PARTS.changed))));
  const entries = fromBytes(await tree.git.bytes(["ls-files", "-t", "-z"]));
  // H is an ordinary entry. S is skip-worktree, which a sparse checkout leaves out, and M is in conflict.
  const sparse = entryAt(join(tree.adminDir, "info/sparse-checkout")) !== undefined;
  const wanted = entries
    .filter((entry) => entry.startsWith("H") || (entry.startsWith("S") && !sparse))
    .map((entry) => entry.slice(2));
  const input = toBytes(wanted.filter((path) => !changed.has(path)));
  await git.text(["checkout-index", "--index", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin"], {
    input,
  });
  await unpack(join(folder, PARTS.filtered), tree.path);
}

/** A submodule and its repository point at each other by relative paths, and either may have moved. */
async function reconnectSubmodule(checkout: string, gitDir: string): Promise<void> {
  writeFileSync(join(checkout, ".git"), `gitdir: ${relative(checkout, gitDir)}\n`);
  await gitAlone.text(["config", "--file", join(gitDir, "config"), "core.worktree", relative(gitDir, checkout)]);
}

// git-crypt looks for its keys in each checkout's own git directory, and a checkout fails where they are missing.
import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { namesIn } from "../../base/files.ts";
import { CheckoutGit, gitDirOf } from "../../git/checkout.ts";
import { formatSettings, type Setting } from "../../git/config.ts";
import { fromBytes, onDisk, rawEntryAt, type RawPath, toBytes } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import { seedSource } from "../seed/source.ts";
import { withRepositoryLock } from "../tree/context.ts";
import { isStrangers } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";

const KEYS = "git-crypt/keys";
const LOCKED_CONFIG = "rimz-locked.config";

/** With no key, a file can only stay as it is. Any other content would be committed as plain text. */
const ONLY_UNCHANGED =
  'test "$(git hash-object --no-filters -- %f)" = "$(git rev-parse -q --verify :0:%f)" && exec cat; ' +
  "echo 'rimz: git-crypt is locked in this tree until you launch it with --trust-pr' >&2; exit 1";

const filterOf = (key: string) => (key === "default" ? "git-crypt" : `git-crypt-${key}`);
const sectionOf = (adminDir: string) => `includeIf.gitdir:worktrees/${basename(adminDir)}`;

export const holdsKeys = ({ adminDir }: Tree) => namesIn(join(adminDir, KEYS)).length > 0;

/** The files of the keys that the repository is unlocked with. */
export async function findKeys(repo: Repository): Promise<string[]> {
  const gitDirs = [repo.commonDir, gitDirOf(await seedSource(repo)) ?? repo.commonDir];
  const found = gitDirs.map((gitDir) => namesIn(join(gitDir, KEYS)).map((key) => join(gitDir, KEYS, key)));
  return found.find((keys) => keys.length > 0) ?? [];
}

/** Call it before a checkout. A stranger's tree gets no key, and its files stay encrypted. */
export async function prepareGitCrypt(repo: Repository, tree: Tree): Promise<void> {
  const keys = await findKeys(repo);
  if (keys.length === 0) return;
  if (isStrangers(tree.marker)) return keepLocked(repo, tree, keys);
  // Links, so that no restore record holds a key. One for each, since `git-crypt lock` would follow a folder's.
  const folder = join(tree.adminDir, KEYS);
  mkdirSync(folder, { recursive: true });
  const own = namesIn(folder);
  for (const key of keys.filter((key) => !own.includes(basename(key))))
    symlinkSync(relative(folder, key), join(folder, basename(key)));
}

/**
 * Call it after a checkout. Git reads a file again for as long as it is no older than the index, and in isolation, where
 * there is no key, that would fail even `git status`.
 */
export async function settleDecryptedFiles(tree: Tree): Promise<void> {
  if (!holdsKeys(tree)) return;
  backdate(tree, await filteredBy(tree, namesIn(join(tree.adminDir, KEYS))));
  await tree.git.run(["update-index", "-q", "--refresh"]);
}

/** For a stranger's tree that the user has come to trust. An edited file stays as it is. */
export async function unlockGitCrypt(repo: Repository, tree: Tree): Promise<void> {
  const keys = (await findKeys(repo)).map((key) => basename(key));
  if (keys.length === 0 || holdsKeys(tree)) return;
  const edited = new Set(await filteredBy(tree, keys, "--modified"));
  const paths = (await filteredBy(tree, keys)).filter((path) => !edited.has(path));
  await forgetLocked(repo, tree.adminDir);
  await prepareGitCrypt(repo, tree);
  // Git does not write a file that looks untouched.
  backdate(tree, paths);
  // The tree's own git remembers the filters as they were.
  const git = CheckoutGit.of(tree);
  await git.text(["checkout-index", "--index", "--force", "-z", "--stdin"], { input: toBytes(paths) });
  await settleDecryptedFiles({ ...tree, git });
}

export async function forgetLocked(repo: Repository, adminDir: string): Promise<void> {
  await withRepositoryLock(repo, () => repo.git.run(["config", "--remove-section", sectionOf(adminDir)]));
}

async function keepLocked(repo: Repository, { adminDir }: Tree, keys: string[]): Promise<void> {
  const settings = keys
    .map((key) => filterOf(basename(key)))
    .flatMap((filter): Setting[] => [
      [`filter.${filter}.smudge`, "cat"],
      [`filter.${filter}.clean`, ONLY_UNCHANGED],
      [`diff.${filter}.textconv`, "cat"],
    ]);
  const file = join(adminDir, LOCKED_CONFIG);
  writeFileSync(file, formatSettings(settings));
  const args = ["config", `${sectionOf(adminDir)}.path`, relative(repo.commonDir, file)];
  await withRepositoryLock(repo, () => repo.git.text(args));
}

async function filteredBy({ git, path: root }: Tree, keys: string[], ...flags: string[]): Promise<RawPath[]> {
  const pathspecs = keys.map((key) => `:(attr:filter=${filterOf(key)})`);
  const paths = fromBytes(await git.bytes(["ls-files", "-z", ...flags, "--", ...pathspecs]));
  return paths.filter((path) => rawEntryAt(root, path)?.isFile());
}

function backdate({ path: root }: Tree, paths: RawPath[]): void {
  const time = new Date(Date.now() - 2000);
  for (const path of paths) utimesSync(onDisk(root, path), time, time);
}

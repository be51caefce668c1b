// The checkout that seeds come from. While it tries a tree, its manifests and ignore rules are those of the branch that it left.
import { basename, join } from "node:path";
import { ensureText, readText, scratchFolder } from "../../base/files.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { currentBranch, listCheckouts } from "../../git/queries.ts";
import { toRaw } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import { currentTry } from "../../git/try-record.ts";
import { ignoreRules } from "../tree/excludes.ts";

/** The main checkout. A bare repository has none, so the checkout of its default branch stands in. */
export async function seedSource(repo: Repository): Promise<string> {
  if (!repo.bare) return repo.root;
  const [head, checkouts] = await Promise.all([currentBranch(repo), listCheckouts(repo)]);
  return checkouts.find(({ branch }) => head && branch === head)?.path ?? repo.root;
}

/** What git does not track in the checkout that seeds come from. */
export async function untrackedIn(source: string, ...flags: string[]): Promise<string[]> {
  return (await CheckoutGit.at(source)?.fields(["ls-files", "--others", "-z", ...flags])) ?? [];
}

/** The text of a manifest, if there is one. */
export async function readManifest(repo: Repository, source: string, file: string): Promise<string | undefined> {
  const tried = currentTry(repo);
  if (!tried) return readText(join(source, file));
  const committed = await committedText(repo, tried.left, file);
  return committed ?? ((await untrackedIn(source, "--", file)).length > 0 ? readText(join(source, file)) : undefined);
}

/** Those of these paths that git ignores there. */
export async function ignoredAmong(repo: Repository, git: CheckoutGit, paths: string[]): Promise<string[]> {
  const among = async (git: CheckoutGit) => {
    const rules = await ignoreRules(git, paths.map(toRaw));
    return paths.filter((_, index) => rules[index]);
  };
  const tried = currentTry(repo);
  if (!tried) return among(git);
  const changed = await git.fields(["diff-tree", "-r", "--name-only", "-z", tried.left, "HEAD", "--"]);
  if (!changed.some((path) => basename(path) === ".gitignore")) return among(git);

  // Git reads ignore rules only from files.
  using scratch = scratchFolder();
  const files = await git.fields(["ls-tree", "-r", "--name-only", "-z", tried.left]);
  for (const file of files.filter((path) => basename(path) === ".gitignore"))
    ensureText(join(scratch.path, file), (await committedText(repo, tried.left, file)) ?? "");
  return await among(git.inner({ path: scratch.path, adminDir: git.adminDir }));
}

async function committedText({ git }: Repository, revision: string, file: string): Promise<string | undefined> {
  const { status, stdout } = await git.run(["cat-file", "blob", `${revision}:${file}`]);
  return status === 0 ? new TextDecoder().decode(stdout) : undefined;
}

// Submodules and inner repositories can hold work that the tree's own status and history say nothing about.
import { join, relative } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { type RawPath, toText } from "../../git/raw-paths.ts";
import type { Repository } from "../../git/repository.ts";
import type { FolderTest } from "../tree/regenerable.ts";
import type { ListedTree } from "../tree/trees.ts";
import { takeInventory } from "./inventory.ts";
import { uncommittedPaths } from "./status.ts";

/** A line for each repository in the tree whose work exists nowhere else. */
export async function findNestedWork(
  repo: Repository,
  checkout: ListedTree,
  repositories: RawPath[],
  isRegenerable: FolderTest,
): Promise<string[]> {
  const findings: string[] = [];
  const visited = new Set<string>();

  async function visit(folder: string): Promise<string | undefined> {
    const path = join(checkout.path, folder);
    const gitDir = gitDirOf(path);
    // uv and others drop an empty `.git` file into their caches, to stop git from looking further up.
    if (!gitDir) return entryAt(join(path, ".git"))?.size === 0 ? undefined : "has a .git that cannot be followed";
    if (!isInside(checkout.path, gitDir) && !isInside(checkout.adminDir, gitDir))
      return "is a checkout of a repository kept elsewhere";
    visited.add(gitDir);
    const inventory = await takeInventory({ path, git: checkout.git.inner({ path, adminDir: gitDir }) }, isRegenerable);
    for (const inner of inventory.repositories) await examine(join(folder, toText(inner)), visit);
    if (uncommittedPaths(inventory).length > 0) return "has uncommitted changes";
    return ownCommits(checkout, gitDir, gitDirOf(join(repo.root, folder)));
  }

  async function examine(label: string, look: (label: string) => Promise<string | undefined>): Promise<void> {
    const finding = await look(label).catch((error: unknown) => `cannot be read: ${messageOf(error)}`);
    if (finding) findings.push(`${label} ${finding}`);
  }

  for (const folder of repositories) await examine(toText(folder), visit);
  // A submodule that was deinitialised or removed leaves its repository, and its commits, in the admin folder.
  for (const gitDir of moduleRepositories(join(checkout.adminDir, "modules")).filter(
    (gitDir) => !visited.has(gitDir),
  )) {
    const place = relative(checkout.adminDir, gitDir);
    await examine(place.replace(/^modules\//, ""), () => ownCommits(checkout, gitDir, join(repo.commonDir, place)));
  }
  return findings;
}

/** Commits count as kept if a remote has them, or the main checkout's copy of the same repository does. */
async function ownCommits({ git }: ListedTree, gitDir: string, twin: string | undefined): Promise<string | undefined> {
  const gitOf = (adminDir: string) => git.inner({ path: adminDir, adminDir });
  const unpushed = await gitOf(gitDir).text(["rev-list", "--all", "--not", "--remotes"]);
  if (unpushed === "") return undefined;
  if (twin && entryAt(twin)) {
    const { status, stdout } = await gitOf(twin).run(["rev-list", "--max-count=1", "--stdin", "--not", "--all"], {
      input: `${unpushed}\n`,
    });
    if (status === 0 && stdout.length === 0) return undefined;
  }
  return "has commits that exist nowhere else";
}

function moduleRepositories(folder: string): string[] {
  if (entryAt(join(folder, "HEAD"))?.isFile()) return [folder, ...moduleRepositories(join(folder, "modules"))];
  return namesIn(folder).flatMap((name) => moduleRepositories(join(folder, name)));
}

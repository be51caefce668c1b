// Finding marked trees. Git has no query that ties a checkout to its admin folder when the checkout is damaged, so
// this reads the two pointer files of gitrepository-layout(5), and nothing else of git's.
import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RimzError, suggest, toRimzError } from "../../base/errors.ts";
import { entryAt, readText } from "../../base/files.ts";
import { shellLine } from "../../base/text.ts";
import { CheckoutGit, gitDirOf } from "../../git/checkout.ts";
import { listCheckouts } from "../../git/queries.ts";
import { adminDirsOf, type Repository } from "../../git/repository.ts";
import { type Marker, readMarker } from "./marker.ts";
import { answersTo, dashed } from "./names.ts";

export interface Tree {
  /** The dashed name, which is also the channel's. */
  name: string;
  path: string;
  /** The tree's own folder in the git directory. */
  adminDir: string;
  marker: Marker;
  git: CheckoutGit;
}

/** A tree whose marker is damaged or from a newer rimz. It is listed, and otherwise left alone. */
export interface UnreadableTree extends Omit<Tree, "marker"> {
  marker: undefined;
  fault: RimzError;
}

export type ListedTree = Tree | UnreadableTree;

/** The user's trees, or with `scratch` the checkouts of checks instead. */
export function listTrees(repo: Repository, { scratch = false } = {}): ListedTree[] {
  return adminDirsOf(repo)
    .flatMap((adminDir) => readTree(adminDir) ?? [])
    .filter(({ marker }) => Boolean(marker?.scratch) === scratch)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The tree as it stands now, or undefined if it is unmarked or gone. */
export function readTree(adminDir: string): ListedTree | undefined {
  const path = registeredPath(adminDir);
  try {
    const marker = readMarker(adminDir);
    return marker && treeAt(path ?? marker.worktree_path, adminDir, marker);
  } catch (error) {
    return {
      name: basename(path ?? adminDir),
      path: path ?? adminDir,
      adminDir,
      git: CheckoutGit.of({ path: path ?? adminDir, adminDir }),
      marker: undefined,
      fault: toRimzError(error),
    };
  }
}

export function treeAt(path: string, adminDir: string, marker: Marker): Tree {
  return { name: marker.name, path, adminDir, marker, git: CheckoutGit.of({ path, adminDir }) };
}

/** Where git believes the checkout is, which follows `git worktree move`. */
export function registeredPath(adminDir: string): string | undefined {
  const pointer = readText(join(adminDir, "gitdir"))?.replace(/\r?\n$/, "");
  return pointer ? dirname(resolve(adminDir, pointer)) : undefined;
}

/**
 * `unlinked`: the folder is there, but its `.git` is gone or leads nowhere.
 * `missing`: the folder is gone, or is now some other checkout and no longer ours.
 */
export type Condition = "intact" | "unlinked" | "missing";

export function conditionOf({ path, adminDir }: ListedTree): Condition {
  const gitDir = gitDirOf(path);
  if (gitDir) return gitDir === realpathSync(adminDir) ? "intact" : "missing";
  return entryAt(path) ? "unlinked" : "missing";
}

export function treeNamed(repo: Repository, name: string): ListedTree | undefined {
  // The admin folder nearly always has the tree's name, which spares reading every marker.
  const likely = name.startsWith(".") ? undefined : readTree(join(repo.commonDir, "worktrees", dashed(name)));
  const tree = likely?.name === dashed(name) ? likely : listTrees(repo).find((tree) => tree.name === dashed(name));
  return !tree?.marker || answersTo(tree.marker, name) ? tree : undefined;
}

/** The tree that the caller stands in, even if its marker cannot be read. */
export function enclosingTree(repo: Repository): ListedTree | undefined {
  const adminDir = repo.checkout && gitDirOf(repo.checkout);
  return adminDir ? readTree(adminDir) : undefined;
}

/** The marked tree that the caller stands in. */
export function currentTree(repo: Repository): Tree | undefined {
  const tree = enclosingTree(repo);
  return tree?.marker && tree;
}

/** Finds a tree by name, dashed name or current branch. `loosely` adds a unique substring, for commands that change nothing. */
export async function findListedTree(repo: Repository, ref: string, { loosely = false } = {}): Promise<ListedTree> {
  const named = treeNamed(repo, ref);
  if (named) return named;

  const checkouts = await listCheckouts(repo);
  const branches = new Map(checkouts.map(({ path, branch }) => [path, branch]));
  const trees = listTrees(repo);
  const exact = trees.filter((tree) => branches.get(tree.path) === ref || tree.path === ref);
  const partial = trees.filter((tree) => tree.name.includes(ref) || branches.get(tree.path)?.includes(ref));
  const [match, ...others] = exact.length === 0 && loosely && ref !== "" ? partial : exact;
  if (match && others.length === 0) return match;
  if (match) {
    const names = [match, ...others].map((tree) => tree.name).join(", ");
    throw new RimzError("AMBIGUOUS_REF", `\`${ref}\` matches several trees: ${names}`, "give the whole name");
  }

  const unmarked = checkouts
    .slice(1)
    .filter(({ path }) => !trees.some((tree) => tree.path === path))
    .find(({ path, branch }) => basename(path) === dashed(ref) || branch === ref);
  if (unmarked) {
    const hint = `rimz leaves it alone, until you run \`${shellLine(["rimz", "worktree", "adopt", unmarked.path])}\``;
    throw new RimzError("NOT_FOUND", `the worktree at ${unmarked.path} was not made by rimz`, hint);
  }
  throw new RimzError("NOT_FOUND", `no tree \`${ref}\``, suggest(ref, trees, "`rimz worktree list` shows the trees"));
}

export async function findTree(repo: Repository, ref: string, options?: { loosely?: boolean }): Promise<Tree> {
  return readable(await findListedTree(repo, ref, options));
}

export function readable(tree: ListedTree): Tree {
  if (tree.marker) return tree;
  throw new RimzError("TREE_KEPT", `tree \`${tree.name}\` is left alone: ${tree.fault.message}`, tree.fault.hint);
}

/** The same tree, read again after its lock was taken. Throws NOT_FOUND if it has gone meanwhile. */
export function reread(tree: Tree): Tree {
  const now = readTree(tree.adminDir);
  if (now?.name === tree.name && readable(now).marker.created_at === tree.marker.created_at) return readable(now);
  if (now?.marker?.id === tree.marker.id && now.name !== tree.name)
    throw new RimzError("NOT_FOUND", `tree \`${tree.name}\` has just been renamed`, `it is now \`${now.name}\``);
  throw new RimzError(
    "NOT_FOUND",
    `tree \`${tree.name}\` has just been removed`,
    "`rimz worktree restore` lists what can come back",
  );
}

/** The tree in this admin folder, whatever it is called by now, unless it is a later one. */
export function treeWithId(adminDir: string, id: string): Tree | undefined {
  const tree = readTree(adminDir);
  return tree?.marker?.id === id ? readable(tree) : undefined;
}

/** Throws unless a program can be started in the tree. */
export function requireIntact(tree: ListedTree): void {
  const condition = conditionOf(tree);
  if (condition === "intact") return;
  const problem = condition === "missing" ? "its folder is gone" : "its .git file is gone or leads nowhere";
  const hint = `reconnect it with \`git worktree repair PATH\`, or clear it with \`rimz worktree remove ${tree.name}\``;
  throw new RimzError("TREE_KEPT", `tree \`${tree.name}\` at ${tree.path} is broken: ${problem}`, hint);
}

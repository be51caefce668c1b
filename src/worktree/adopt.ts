// Marks a worktree that rimz did not make, where it stands. None of its files changes.
import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { isInside } from "../base/paths.ts";
import { shellLine } from "../base/text.ts";
import { findTrunk } from "../git/branches.ts";
import { CheckoutGit, type CheckoutPaths, gitDirOf } from "../git/checkout.ts";
import { findOperation } from "../git/operations.ts";
import { commitOf, headRef, mergeBase, shortRef } from "../git/queries.ts";
import { adminDirsOf, findRepository, noteMainCheckout, type Repository } from "../git/repository.ts";
import { MARKER_FILE } from "../git/trust.ts";
import { type Base, resolveBase } from "./register/base.ts";
import { keepReserve } from "./register/disk-reserve.ts";
import { rememberRepository } from "./register/known-repositories.ts";
import { draftTree } from "./register/plan.ts";
import { claimPorts } from "./register/ports.ts";
import { hasIntent } from "./register/register.ts";
import type { Start } from "./register/start.ts";
import { strangersPullRequestOn } from "./register/strangers-branch.ts";
import { withTreeLock } from "./remove/tree-lock.ts";
import { seedSource } from "./seed/source.ts";
import { type Context, withRepositoryLock } from "./tree/context.ts";
import { treePath } from "./tree/folder.ts";
import { updateMarker } from "./tree/marker.ts";
import { checkName, dashed, generateName, isValidName, nameForBranch } from "./tree/names.ts";
import { readable, readTree, registeredPath, type Tree, treeAt, treeNamed } from "./tree/trees.ts";

export interface AdoptionRequest {
  base?: string | undefined;
  name?: string | undefined;
}

export interface Adoption {
  tree: Tree;
  /** False if it was rimz's already. */
  adopted: boolean;
}

const isMarked = (adminDir: string) => entryAt(join(adminDir, MARKER_FILE)) !== undefined;

/** The folders of the worktrees that `adoptTrees` would take. */
export async function listAdoptable(repo: Repository): Promise<string[]> {
  const source = await seedSource(repo);
  return adminDirsOf(repo).flatMap((adminDir) => {
    const path = isMarked(adminDir) ? undefined : registeredPath(adminDir);
    return path && gitDirOf(path) === adminDir && !obstacleTo(repo, source, path) ? path : [];
  });
}

/** A path that cannot be adopted is refused before any is. */
export async function adoptTrees(context: Context, paths: string[], request: AdoptionRequest): Promise<Adoption[]> {
  const { repo, config } = context;
  if (request.name !== undefined) checkName(request.name);
  const checkouts = await Promise.all(paths.map((path) => locate(repo, path)));
  // Where the main checkout happens to be says nothing about a tree that was made some time ago.
  const trunk = await findTrunk(repo);
  const wanted = request.base ?? config.agents.worktree.base ?? trunk?.local ?? trunk?.remote ?? undefined;
  const base = await resolveBase(context, { base: wanted, noFetch: true, trustPr: true });
  const adoptions: Adoption[] = [];
  for (const checkout of new Map(checkouts.map((one) => [one.path, one])).values())
    adoptions.push(await adopt(context, checkout, base, request.name));
  return adoptions;
}

async function locate(repo: Repository, written: string): Promise<CheckoutPaths> {
  const found = written === "" ? undefined : await findRepository(resolve(written));
  const path = found?.checkout;
  const adminDir = path && gitDirOf(path);
  if (!path || !adminDir) {
    const isListed = adminDirsOf(repo).some((folder) => registeredPath(folder) === resolve(written));
    throw isListed
      ? new RimzError(
          "NOT_FOUND",
          `git lists a worktree at ${written}, but it is gone or has lost its .git file`,
          "reconnect it with `git worktree repair PATH`, or clear it with `git worktree prune`",
        )
      : new RimzError("NOT_FOUND", `there is no worktree at \`${written}\``, "`git worktree list` shows their paths");
  }
  if (found.commonDir !== repo.commonDir)
    throw new RimzError("USAGE", `${path} belongs to another repository`, `run the command in ${found.root}`);
  const obstacle = isMarked(adminDir) ? undefined : obstacleTo(repo, await seedSource(repo), path);
  if (obstacle) throw new RimzError("USAGE", `${path} ${obstacle}`, "`rimz worktree list` names what can be adopted");
  const registered = registeredPath(adminDir);
  if (registered && entryAt(registered) && realpathSync(registered) === path) return { path: registered, adminDir };
  const hint = `if it was moved, run \`${shellLine(["git", "worktree", "repair", path])}\` first`;
  throw new RimzError("USAGE", `git has the worktree ${path} down as ${registered}`, hint);
}

function obstacleTo(repo: Repository, source: string, path: string): string | undefined {
  if (path === source) return repo.bare ? "stands in for the main checkout" : "is the main checkout";
  if (isInside(path, repo.root) || isInside(path, repo.commonDir)) return "holds the repository itself";
  return hasIntent(repo, basename(path)) ? "is being made by rimz" : undefined;
}

async function adopt(context: Context, checkout: CheckoutPaths, base: Base, asked?: string): Promise<Adoption> {
  const { repo } = context;
  const { path, adminDir } = checkout;
  if (isMarked(adminDir)) {
    const tree = readTree(adminDir);
    if (tree) return { tree: readable(tree), adopted: false };
    throw new RimzError("USAGE", `${path} is a checkout that rimz keeps for itself`, "leave it to rimz");
  }
  const start = await startOf(repo, checkout, base);
  const name = asked ?? chooseName(context, path, start.branch);
  const tree = await withTreeLock(context, dashed(name), async () => {
    if (isMarked(adminDir)) return undefined;
    if (!isFree(context, name, path)) {
      if (asked === undefined) return undefined;
      throw new RimzError("NAME_TAKEN", `the name \`${name}\` is taken`, "choose another, or leave out --name");
    }
    const { marker } = await draftTree(context, { name, generated: false }, path, { findStart: async () => start });
    rememberRepository(repo);
    keepReserve(repo);
    await withRepositoryLock(repo, () => noteMainCheckout(repo));
    return updateMarker(treeAt(path, adminDir, marker), { phase: "ready", port: await claimPorts(adminDir, null) });
  });
  // Another rimz was quicker, with the tree or with the name.
  return tree ? { tree, adopted: true } : adopt(context, checkout, base, asked);
}

async function startOf(repo: Repository, checkout: CheckoutPaths, base: Base): Promise<Start> {
  const git = CheckoutGit.of(checkout).withoutFiles();
  const commit = await commitOf({ git }, "HEAD");
  if (!commit) throw new RimzError("USAGE", `${checkout.path} has no commit yet`, "make one there first");
  const ref = (await headRef({ git })) ?? (await findOperation(repo, checkout.adminDir))?.branch;
  const branch = ref?.startsWith("refs/heads/") ? shortRef(ref) : null;
  let fork = (await mergeBase(repo, base.commit, commit)) ?? base.commit;
  // Work that has been merged would pass for no work at all, but for the commit at which the checkout began.
  if (fork === commit) {
    const visited = await git.text(["rev-list", "--walk-reflogs", "HEAD", "--"]);
    fork = (await mergeBase(repo, commit, visited.split("\n").at(-1) || commit)) ?? commit;
  }
  const stranger = ref && (await strangersPullRequestOn(repo, ref));
  return {
    commit,
    branch,
    adopted: true,
    base: { ...base, commit: fork },
    ...(stranger && { pullRequest: { number: Number(stranger), head: commit, vouched: false } }),
  };
}

/** The folder's name, else the branch's. Some tools give every folder the repository's own name. */
function chooseName(context: Context, path: string, branch: string | null): string {
  const words = [basename(path), branch ?? basename(dirname(path))].map((word) =>
    nameForBranch(word).replace(/^\.+/, ""),
  );
  const usable = (name: string) => isValidName(name) && name !== context.repo.name && isFree(context, name, path);
  let name = words.find(usable);
  for (let attempt = 1; name === undefined; attempt++) name = [generateName(attempt)].find(usable);
  return name;
}

function isFree({ repo, config }: Context, name: string, path: string): boolean {
  const usual = treePath(repo, config, name);
  return !treeNamed(repo, dashed(name)) && (usual === path || !entryAt(usual));
}

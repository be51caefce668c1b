// Makes an empty, marked checkout. Git's part and the marker are two steps, so an intent record covers the gap.
import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { recordFormat } from "../../base/records.ts";
import { deleteBranch } from "../../git/branches.ts";
import { gitDirOf } from "../../git/checkout.ts";
import { branchRef, commitOf } from "../../git/queries.ts";
import { adminDirsOf, findRepository, noteMainCheckout, type Repository } from "../../git/repository.ts";
import { MARKER_FILE } from "../../git/trust.ts";
import { type Context, statePath, withRepositoryLock } from "../tree/context.ts";
import { excludeForGood, patternFor } from "../tree/excludes.ts";
import { treesFolder } from "../tree/folder.ts";
import { CommitId, type Marker, updateMarker } from "../tree/marker.ts";
import { registeredPath, type Tree, treeAt } from "../tree/trees.ts";
import { keepReserve } from "./disk-reserve.ts";
import { addForkRemote } from "./fork-remote.ts";
import { rememberRepository } from "./known-repositories.ts";
import { claimPorts } from "./ports.ts";
import { keepAsPrivateAsCheckout } from "./privacy.ts";
import type { Start } from "./start.ts";

const IntentSchema = v.object({ path: v.string(), new_branch: v.nullable(v.string()), commit: CommitId });

export const intentFormat = recordFormat("creation intent", 1, IntentSchema);

const intentPath = (repo: Repository, name: string) => statePath(repo, "creating", `${name}.json`);

export type BranchPoint = Pick<Start, "commit" | "branch" | "adopted" | "branchConfig">;

/** The caller holds the tree's lock, and has seen that the path is free. */
export async function registerTree(context: Context, marker: Marker, position: BranchPoint): Promise<Tree> {
  const { repo } = context;
  const { name, worktree_path: path } = marker;
  const { commit, branch, adopted, branchConfig = {} } = position;
  rememberRepository(repo);
  await hideFromCheckouts(context, path);

  const intent = { path, new_branch: adopted ? null : branch, commit };
  intentFormat.write(intentPath(repo, name), intent, { durable: false });
  try {
    keepReserve(repo);
    mkdirSync(dirname(path), { recursive: true });
    await withRepositoryLock(repo, async () => {
      await noteMainCheckout(repo);
      const { new_branch: made } = intent;
      // Not `branch -D`, which reads the worktrees too.
      const undo = made === null ? undefined : () => repo.git.run(["update-ref", "-d", branchRef(made), commit]);
      await repo.git.text(addArguments(path, position, "--quiet", "--no-checkout"), { undo });
      for (const [key, value] of Object.entries(branchConfig))
        await repo.git.text(["config", `branch.${branch}.${key}`, value]);
      if (branch !== null) await addForkRemote(repo, branch, branchConfig);
    });
    const adminDir = gitDirOf(path);
    if (!adminDir) throw new Error(`git made no worktree at ${path}`);
    keepAsPrivateAsCheckout(repo, path);
    return updateMarker(treeAt(path, adminDir, { ...marker, port: null }), {
      port: await claimPorts(adminDir, marker.port),
    });
  } finally {
    await undoBareRegistration(context, name);
  }
}

/** Trees inside the main checkout, or inside a submodule's superproject, would otherwise show there as untracked. */
async function hideFromCheckouts({ repo, config }: Context, path: string): Promise<void> {
  const superproject = repo.commonDir.includes("/modules/") ? await findRepository(dirname(repo.root)) : undefined;
  const [owner, checkout] = isInside(repo.root, path)
    ? [repo, !repo.bare && repo.root]
    : [superproject, superproject?.checkout];
  if (!owner || !checkout || !isInside(checkout, path)) return;
  // The folder around an adopted tree may hold the user's own files.
  const folder = dirname(path) === treesFolder(repo, config) && relative(checkout, dirname(path));
  await excludeForGood(owner, patternFor(folder || relative(checkout, path)));
}

export function addArguments(path: string, { commit, branch, adopted }: BranchPoint, ...options: string[]): string[] {
  if (branch === null) return ["worktree", "add", ...options, "--detach", path, commit];
  return ["worktree", "add", ...options, ...(adopted ? [path, branch] : ["--no-track", "-b", branch, path, commit])];
}

/** Takes back a registration that never got its marker. It can only ever remove an empty folder and an untouched branch. */
export async function undoBareRegistration({ repo }: Context, name: string): Promise<void> {
  const intent = readIntent(repo, name);
  const adminDir =
    intent && (gitDirOf(intent.path) ?? adminDirsOf(repo).find((folder) => registeredPath(folder) === intent.path));
  const inUse = adminDir && [MARKER_FILE, "index"].some((file) => entryAt(join(adminDir, file)));
  if (intent && !inUse && namesIn(intent.path).every((entry) => entry === ".git")) {
    await withRepositoryLock(repo, async () => {
      if (adminDir && adminDirsOf(repo).includes(adminDir)) rmSync(adminDir, { recursive: true });
      rmSync(join(intent.path, ".git"), { force: true });
      if (entryAt(intent.path)) rmdirSync(intent.path);
      if (intent.new_branch !== null && (await commitOf(repo, branchRef(intent.new_branch))))
        await deleteBranch(repo, intent.new_branch, intent.commit);
    });
  }
  rmSync(intentPath(repo, name), { force: true });
}

export function hasIntent(repo: Repository, name: string): boolean {
  return readIntent(repo, name) !== undefined;
}

function readIntent(repo: Repository, name: string) {
  return intentFormat.read(intentPath(repo, name));
}

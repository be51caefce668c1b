// Makes an empty, marked checkout. Git's part and the marker are two steps, so an intent record covers the gap.
import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import * as v from "valibot";
import { entryAt, namesIn } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { recordFormat } from "../../base/records.ts";
import { branchRef } from "../../git/queries.ts";
import { findRepository, noteMainCheckout, type Repository } from "../../git/repository.ts";
import { git, runGit } from "../../git/run.ts";
import { type Context, statePath, withRepositoryLock } from "../context.ts";
import { rememberRepository } from "../known-repositories.ts";
import { CommitId, type Marker, MARKER_FILE, updateMarker } from "../marker.ts";
import { claimPorts } from "../ports.ts";
import { addForkRemote } from "../pull-request/push-back.ts";
import { excludeFromGit } from "../seed/apply.ts";
import { adminDirsOf, gitDirOf, registeredPath, type Tree } from "../trees.ts";
import type { Start } from "./start.ts";

const IntentSchema = v.object({ path: v.string(), new_branch: v.nullable(v.string()), commit: CommitId });

type Intent = v.InferOutput<typeof IntentSchema>;

export const intentFormat = recordFormat("creation intent", 1, IntentSchema);

const intentPath = (repo: Repository, name: string) => statePath(repo, "creating", `${name}.json`);

type Position = Pick<Start, "commit" | "branch" | "adopted" | "branchConfig">;

/** The caller holds the tree's lock, and has seen that the path is free. */
export async function registerTree(context: Context, marker: Marker, position: Position): Promise<Tree> {
  const { repo } = context;
  const { name, worktree_path: path } = marker;
  const { commit, branch, adopted, branchConfig = {} } = position;
  rememberRepository(repo);
  await hideFromCheckouts(repo, path);

  const intent = { path, new_branch: adopted ? null : branch, commit };
  intentFormat.write(intentPath(repo, name), intent, { durable: false });
  try {
    mkdirSync(dirname(path), { recursive: true });
    await withRepositoryLock(repo, async () => {
      await noteMainCheckout(repo);
      const { new_branch: made } = intent;
      // Not `branch -D`, which reads the worktrees too.
      const undo = made === null ? undefined : () => runGit(repo.root, ["update-ref", "-d", branchRef(made), commit]);
      await git(repo.root, addArguments(path, position, "--quiet", "--no-checkout"), { undo });
      for (const [key, value] of Object.entries(branchConfig))
        await git(repo.root, ["config", `branch.${branch}.${key}`, value]);
      if (branch !== null) await addForkRemote(repo, branch, branchConfig);
    });
    const adminDir = gitDirOf(path);
    if (!adminDir) throw new Error(`git made no worktree at ${path}`);
    return updateMarker(
      { name, path, adminDir, marker: { ...marker, port: null } },
      { port: await claimPorts(adminDir, marker.port) },
    );
  } finally {
    await settleIntent(context, name);
  }
}

/** Trees inside the main checkout, or inside a submodule's superproject, would otherwise show there as untracked. */
async function hideFromCheckouts(repo: Repository, path: string): Promise<void> {
  const superproject = repo.commonDir.includes("/modules/") ? await findRepository(dirname(repo.root)) : undefined;
  const [owner, checkout] = isInside(repo.root, path)
    ? [repo, !repo.bare && repo.root]
    : [superproject, superproject?.checkout];
  if (owner && checkout && isInside(checkout, path))
    await excludeFromGit(owner, [relative(checkout, dirname(path)) || basename(path)]);
}

export function addArguments(path: string, { commit, branch, adopted }: Position, ...options: string[]): string[] {
  if (branch === null) return ["worktree", "add", ...options, "--detach", path, commit];
  return ["worktree", "add", ...options, ...(adopted ? [path, branch] : ["--no-track", "-b", branch, path, commit])];
}

/** Takes back a registration that never got its marker. It can only ever remove an empty folder and an untouched branch. */
export async function settleIntent({ repo }: Context, name: string): Promise<void> {
  const intent = readIntent(repo, name);
  const adminDir =
    intent && (gitDirOf(intent.path) ?? adminDirsOf(repo).find((folder) => registeredPath(folder) === intent.path));
  const inUse = adminDir && [MARKER_FILE, "index"].some((file) => entryAt(join(adminDir, file)));
  if (intent && !inUse && namesIn(intent.path).every((entry) => entry === ".git")) {
    await withRepositoryLock(repo, async () => {
      if (adminDir && adminDirsOf(repo).includes(adminDir)) rmSync(adminDir, { recursive: true });
      rmSync(join(intent.path, ".git"), { force: true });
      if (entryAt(intent.path)) rmdirSync(intent.path);
      await dropUntouchedBranch(repo, intent);
    });
  }
  rmSync(intentPath(repo, name), { force: true });
}

async function dropUntouchedBranch(repo: Repository, { new_branch: branch, commit }: Intent): Promise<void> {
  if (branch === null) return;
  const tip = await runGit(repo.root, ["rev-parse", "--verify", branchRef(branch)]);
  if (tip.stdout.toString().trim() === commit) await runGit(repo.root, ["branch", "-D", branch]);
}

export function hasIntent(repo: Repository, name: string): boolean {
  return readIntent(repo, name) !== undefined;
}

function readIntent(repo: Repository, name: string) {
  return intentFormat.read(intentPath(repo, name));
}

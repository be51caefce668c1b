// Brings a removed tree back as it was, or refuses before touching anything.
import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { messageOf, RimzError, suggest } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { branchRef } from "../../git/queries.ts";
import { git, gitBytes } from "../../git/run.ts";
import { type Context, withRepositoryLock, withTreeLock } from "../context.ts";
import { checkoutOptions } from "../create/checkout.ts";
import { treePath } from "../create/place.ts";
import { findOccupant } from "../create/plan.ts";
import { installPushGuard } from "../create/push-guard.ts";
import { registerTree, settleIntent } from "../create/register.ts";
import { branchInUse, requireFreeBranch, type Start } from "../create/start.ts";
import { fromBytes, toBytes } from "../gate/raw-paths.ts";
import { describeHookFailure, runHook } from "../hooks.ts";
import { readBranches } from "../landing/refs.ts";
import { updateMarker } from "../marker.ts";
import { checkName, dashed } from "../names.ts";
import { discardUnfinished } from "../remove.ts";
import { applySeeds } from "../seed/apply.ts";
import { seedSource } from "../seed/plan.ts";
import { syncDependencies } from "../sync/sync.ts";
import { inTree, type Tree, treeNamed } from "../trees.ts";
import { unpack } from "./archive.ts";
import { importObjects } from "./objects.ts";
import { dropSaved, listSaved, PARTS, readSaved, type RestoreRecord, type Saved } from "./records.ts";

export interface Restoration {
  tree: Tree;
  branch: string | null;
  head: string;
  record: RestoreRecord;
}

type Position = Pick<Start, "commit" | "branch" | "adopted" | "branchConfig">;

/** The newest record for an id, a name or a path, else for a branch. What rimz saved in passing counts only if there is nothing else. */
export function findSaved(context: Context, ref: string): Saved {
  const all = listSaved(context);
  const named = all.filter(({ id, record }) => id === ref || record.name === dashed(ref) || record.path === ref);
  const matches = named.length > 0 ? named : all.filter(({ record }) => record.branch === ref);
  const saved = matches.find(({ record }) => !["unfinished", "refreshed"].includes(record.kind)) ?? matches[0];
  if (saved) return saved;
  const hint = suggest(
    ref,
    all.map(({ record }) => record.name),
    "`rimz worktree restore` lists what can come back",
  );
  throw new RimzError("NOT_FOUND", `nothing is saved for \`${ref}\``, hint);
}

export async function restoreTree(context: Context, saved: Saved, newName?: string): Promise<Restoration> {
  if (newName !== undefined) checkName(newName);
  const name = dashed(newName ?? saved.record.name);
  return withTreeLock(context, name, async () => {
    if (!readSaved(saved.folder))
      throw new RimzError(
        "NOT_FOUND",
        `\`${saved.record.name}\` has just been restored`,
        "`rimz worktree list` shows the trees",
      );
    const path = await clearPlace(context, saved.record, name);
    const position = await choosePosition(context, saved.record, newName);
    await importObjects(context, saved);
    const renamed = position.branch !== saved.record.branch;
    const marker = {
      ...saved.record.marker,
      ...(renamed && { branch: position.branch }),
      name,
      worktree_path: path,
      repo_root: context.repo.root,
      created_at: new Date().toISOString(),
      phase: "building" as const,
      // If this restore is rolled back, a branch that was here before it must stay.
      adopted_branch: position.adopted,
      pool: false,
    };
    const tree = await registerTree(context, marker, position);
    try {
      await refill(context, tree, saved, position);
    } catch (error) {
      await discardUnfinished(context, tree).catch(() => {});
      throw error;
    }
    const ready = updateMarker(tree, {
      phase: "ready",
      adopted_branch: saved.record.marker.adopted_branch && !renamed,
    });
    await dropSaved(context.repo, saved);
    return { tree: ready, branch: position.branch, head: position.commit, record: saved.record };
  });
}

/** The path to restore to, once it is known to be free. */
async function clearPlace(context: Context, record: RestoreRecord, name: string): Promise<string> {
  const { repo, config } = context;
  await settleIntent(context, name);
  const occupant = treeNamed(repo, name);
  if (occupant?.marker && occupant.marker.phase === "building") await discardUnfinished(context, occupant);
  // Work taken from a pool slot gets the slot's place back, if nobody is using it. The pool makes another.
  else if (occupant?.marker && occupant.marker.pool && record.marker.pool)
    await discardUnfinished(context, occupant, { force: false });

  // If the repository has moved since, the old place means nothing.
  const path =
    name === record.name && record.marker.repo_root === repo.root ? record.path : treePath(repo, config, name);
  const isFree =
    !entryAt(path) &&
    !treeNamed(repo, name) &&
    (path !== treePath(repo, config, name) || (await findOccupant(context, name)).kind === "nothing");
  if (isFree) return path;
  const hint = `restore it under another name: rimz worktree restore ${record.name} --as ${record.name}-old`;
  throw new RimzError(
    "NAME_TAKEN",
    `\`${name}\` is taken, by ${treeNamed(repo, name)?.path ?? path}; nothing was changed`,
    hint,
  );
}

/** A branch that had no commit yet comes back at the tree's base, with its index as it was. */
function startOf({ head, marker }: RestoreRecord): string {
  return head ?? marker.base_ref;
}

async function choosePosition(context: Context, record: RestoreRecord, newName: string | undefined): Promise<Position> {
  const { branch, own_branch: own } = record;
  const commit = startOf(record);
  if (branch === null) return { commit, branch, adopted: false };
  const existing = (await readBranches(context.repo)).get(branchRef(branch));
  if (!existing)
    return { commit, branch, adopted: false, branchConfig: own?.name === branch ? record.branch_config : {} };

  // A branch that was left in place may have moved on, and a clean tree simply follows it.
  const follows =
    existing.commit === commit || (!record.uncommitted && (own?.name !== branch || own.outcome === "kept"));
  if (follows && !existing.checkout) return { commit: existing.commit, branch, adopted: true };
  if (newName !== undefined) {
    await requireFreeBranch(context, newName);
    return { commit, branch: newName, adopted: false };
  }
  const hint = `restore it on a branch of its own: rimz worktree restore ${record.name} --as ${record.name}-old`;
  if (existing.checkout) throw new RimzError("BRANCH_IN_USE", branchInUse(branch, existing.checkout).message, hint);
  throw new RimzError("BRANCH_EXISTS", `the branch \`${branch}\` is now at another commit; nothing was changed`, hint);
}

async function refill(
  context: Context,
  tree: Tree,
  { folder, record }: Saved,
  { commit, branch }: Position,
): Promise<void> {
  const { repo, reporter } = context;
  reporter.step(`restoring ${tree.name}`);
  await unpack(join(folder, PARTS.admin), tree.adminDir);
  if (branch !== null) await git(tree.path, ["symbolic-ref", "HEAD", branchRef(branch)], inTree(tree));
  await checkOutIndex(context, tree, folder, commit === startOf(record) ? undefined : commit);

  const unpackFiles = () => unpack(join(folder, PARTS.files), tree.path);
  await unpackFiles();
  await applySeeds(context, tree, { source: await seedSource(repo), copies: record.unchanged_seeds, links: [] });
  for (const [path, gitDir] of Object.entries(record.submodules))
    await reconnectSubmodule(join(tree.path, path), join(tree.adminDir, gitDir));

  const own = record.own_branch;
  if (own && own.name !== record.branch && !(await readBranches(repo)).has(branchRef(own.name))) {
    await withRepositoryLock(repo, () => git(repo.root, ["branch", "--no-track", "--", own.name, own.tip]));
  }
  await installPushGuard(context, tree.marker);

  // The removal undid the tree's setup, so it is done again. The hook may write files, and the saved ones must win.
  await syncDependencies(context, tree).catch((error: unknown) => reporter.warn(messageOf(error)));
  const failure = await runHook(context, "created", tree, branch);
  if (failure) reporter.warn(describeHookFailure("created", failure));
  if (context.config.agents.worktree.hooks.created) await unpackFiles();
  await unpack(join(folder, PARTS.folders), tree.path);
}

/** Writes the files of the saved index, less those that were edited or deleted. `movedTo` replaces that index. */
async function checkOutIndex(context: Context, tree: Tree, folder: string, movedTo: string | undefined): Promise<void> {
  const options = await checkoutOptions(context, tree);
  if (movedTo || !entryAt(join(tree.adminDir, "index"))) {
    await git(tree.path, ["reset", "--quiet", "--hard", "--no-recurse-submodules"], options);
    return;
  }
  const changed = new Set(fromBytes(readFileSync(join(folder, PARTS.changed))));
  const entries = fromBytes(await gitBytes(tree.path, ["ls-files", "-t", "-z"], options));
  // H is an ordinary entry. S is skip-worktree, which a sparse checkout leaves out, and M is in conflict.
  const sparse = entryAt(join(tree.adminDir, "info/sparse-checkout")) !== undefined;
  const wanted = entries
    .filter((entry) => entry.startsWith("H") || (entry.startsWith("S") && !sparse))
    .map((entry) => entry.slice(2));
  const input = toBytes(wanted.filter((path) => !changed.has(path)));
  await git(tree.path, ["checkout-index", "--index", "--force", "--ignore-skip-worktree-bits", "-z", "--stdin"], {
    ...options,
    input,
  });
  await unpack(join(folder, PARTS.filtered), tree.path);
}

/** A submodule and its repository point at each other by relative paths, and either may have moved. */
async function reconnectSubmodule(checkout: string, gitDir: string): Promise<void> {
  writeFileSync(join(checkout, ".git"), `gitdir: ${relative(checkout, gitDir)}\n`);
  await git("/", ["config", "--file", join(gitDir, "config"), "core.worktree", relative(gitDir, checkout)]);
}

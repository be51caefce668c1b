// A scratch checkout is a marked, detached tree in which tests run on a commit. It is seeded and prepared like any tree,
// and keeps its ignored files from one commit to the next. Nothing in it is anybody's work, so nothing is saved.
import { join } from "node:path";
import { RimzError, toRimzError } from "../base/errors.ts";
import { deleteFile, entryAt } from "../base/files.ts";
import { endProcessTree, NO_LEADER } from "../base/processes.ts";
import { gitDirOf } from "../git/checkout.ts";
import { fromBytes, onDisk, rawEntryAt, toBytes } from "../git/raw-paths.ts";
import { holdsForeignCode } from "../git/trust.ts";
import type { IsolationChoice } from "../sandbox/choice.ts";
import { withTree } from "./create/create.ts";
import { takeInventory } from "./gate/inventory.ts";
import { collectConfinedWork } from "./gate/isolation.ts";
import { refusal } from "./gate/reasons.ts";
import { isolateTree } from "./isolate.ts";
import {
  forgetPreparation,
  preparesTrees,
  recordPreparation,
  renewPreparation,
  validPreparation,
} from "./pool/preparation.ts";
import { prepareSlot } from "./pool/prepare.ts";
import { forgetRemovedLinks, leftoverSettings } from "./pool/settings.ts";
import type { Base } from "./register/base.ts";
import { checkOutSubmodules, parallelGit } from "./register/checkout.ts";
import { removeLocked } from "./remove/remove.ts";
import { withTreeLock } from "./remove/tree-lock.ts";
import { applySeeds } from "./seed/apply.ts";
import { planSeeds } from "./seed/plan.ts";
import { type Context, statePath } from "./tree/context.ts";
import { treePath } from "./tree/folder.ts";
import { type Marker, updateMarker } from "./tree/marker.ts";
import { regenerableFolders } from "./tree/regenerable.ts";
import { conditionOf, requireIntact, reread, type Tree, treeNamed } from "./tree/trees.ts";
import { dropSaved } from "./undo/records.ts";

/** Whose code a checkout is for. Code of another trust or isolation needs a checkout of another name. */
export interface Trust extends Pick<Marker, "untrusted" | "vouched"> {
  isolation: IsolationChoice;
}

export interface ScratchRequest {
  name: string;
  trust: Trust;
  commit: string;
  /** The user's own code that `commit` builds on. A confined checkout is first set up from it, on the host. */
  base: Base;
}

/** Calls `use` with the checkout at `commit`, and holds its lock meanwhile. An install that nobody asked for may have failed. */
export async function withScratch<T>(
  context: Context,
  request: ScratchRequest,
  use: (tree: Tree, isPrepared: boolean) => Promise<T>,
): Promise<T> {
  const { name, commit, base } = request;
  const { isolation, ...scratch } = request.trust;
  const first = isolation.mode === "host" ? commit : base.commit;
  if (first !== commit) await requireKnownSubmodules(context, request);
  await followMove(context, name);
  const findStart = async () => ({ commit: first, branch: null, adopted: false, base: { ...base, commit: first } });
  const used = await withTree(context, { name, scratch, isolation, findStart }, async (found) => {
    if (!("tree" in found) || !found.tree.marker.scratch)
      throw new RimzError("NAME_TAKEN", `checks need the name ${name}, which a tree has`, "rename that tree");
    const isNew = !("kind" in found);
    if (isNew) await recordPreparation(context, found.tree);
    const moved = await moveTo(context, found.tree, request, isNew).catch((error: unknown) => {
      if (isNew) throw error;
      // What an earlier run left may be the cause, so a new checkout gets a try.
      return discard(context, found.tree);
    });
    return moved && { value: await use(moved.tree, moved.isPrepared) };
  });
  return used ? used.value : withScratch(context, request, use);
}

/** In the environment of what runs there, so that the next user can end what a killed rimz left running. */
export const scratchTag = ({ marker }: Tree) => `RIMZ_CHECK=${marker.id}`;

/** Throws LOCK_HELD if it is being used. */
export function removeScratch(context: Context, tree: Tree): Promise<void> {
  return withTreeLock(context, tree.name, () => discard(context, reread(tree)), 0);
}

export function lastUseOf({ adminDir }: Tree): number {
  return entryAt(join(adminDir, "index"))?.mtimeMs ?? 0;
}

async function moveTo(context: Context, found: Tree, { commit, trust }: ScratchRequest, isNew: boolean) {
  requireIntact(found);
  await isolateTree(found, trust.isolation);
  // Tests need their dependencies, so where the user has arranged for none, the lockfiles are installed all the same.
  const isOwnIdea = !preparesTrees(context);
  const { agents } = context.config;
  const worktree = { ...agents.worktree, sync: agents.worktree.sync || isOwnIdea };
  const syncing = { ...context, config: { ...context.config, agents: { ...agents, worktree } } };

  const tree = isNew && found.marker.base_ref === commit ? found : await reset(syncing, found, commit);
  const failure = await prepareSlot(syncing, tree).catch(toRimzError);
  if (failure && !isOwnIdea) throw failure;
  if (failure) context.reporter.warn(`the dependencies are not installed: ${failure.message}`);
  return { tree, isPrepared: !failure };
}

/** Whoever moves a repository repairs the trees that they know of, and this one is not listed. */
async function followMove({ repo, config }: Context, name: string): Promise<void> {
  const [known, path] = [treeNamed(repo, name), treePath(repo, config, name)];
  if (known?.marker?.scratch && conditionOf(known) === "missing" && entryAt(path) && !gitDirOf(path))
    await repo.git.run(["worktree", "repair", path]);
}

/** Git would fetch them on the host, with the user's credentials, from wherever confined code had pointed it. */
async function requireKnownSubmodules({ repo, config }: Context, { base, commit, trust }: ScratchRequest) {
  const args = ["diff-tree", "--name-only", "--diff-filter=d", base.commit, commit, "--", ":(top,icase).gitmodules"];
  if (config.agents.worktree.submodules && !trust.untrusted && (await repo.git.text(args)))
    throw new RimzError(
      "FETCH_FAILED",
      "confined code has changed .gitmodules, so its submodules are not fetched",
      "review that change, and commit it yourself first",
    );
}

/** A forced checkout passes over a file that the index says to skip. */
async function forgetHiddenFiles(tree: Tree): Promise<void> {
  const entries = fromBytes(await tree.git.bytes(["ls-files", "-v", "-z"])).filter((entry) => !entry.startsWith("H"));
  // The files that a sparse checkout leaves out are marked in the same way.
  const hidden = entries.map((entry) => entry.slice(2)).filter((path) => rawEntryAt(tree.path, path));
  if (hidden.length > 0)
    await tree.git.text(["update-index", "--force-remove", "-z", "--stdin"], { input: toBytes(hidden) });
}

async function reset(context: Context, tree: Tree, commit: string): Promise<Tree> {
  await stopLeftovers(context, tree);
  const [preparation, plan, git] = await Promise.all([
    validPreparation(context, tree, commit),
    planSeeds(context, tree.marker),
    parallelGit(context, tree),
  ]);
  if (!preparation) forgetPreparation(tree);
  deleteFile(join(tree.adminDir, "index.lock"));
  await forgetHiddenFiles(tree);
  await git.text(["checkout", "--quiet", "--force", "--detach", "--no-recurse-submodules", commit, "--"]);
  await git.text(["clean", "--quiet", "-ffd"]);
  if (context.config.agents.worktree.submodules && !holdsForeignCode(tree.adminDir))
    await tree.git.withHooks().text(["submodule", "foreach", "--recursive", "git reset -q --hard && git clean -qffd"]);
  await checkOutSubmodules(context, tree);

  const inventory = await takeInventory(tree, regenerableFolders(context.config));
  const made = Object.keys(preparation?.settings ?? {});
  for (const path of await leftoverSettings(context, { tree, inventory }, plan, made))
    deleteFile(onDisk(tree.path, path));
  forgetRemovedLinks(tree);
  await applySeeds(context, tree, plan);
  if (preparation) renewPreparation(tree, preparation);
  return updateMarker(tree, { base_ref: commit });
}

async function stopLeftovers(context: Context, tree: Tree): Promise<void> {
  await endProcessTree(NO_LEADER, { tag: scratchTag(tree) });
  await collectConfinedWork(context, tree, { stop: true });
}

/** The build output goes first, or the removal would save it. */
async function discard(context: Context, tree: Tree): Promise<void> {
  await stopLeftovers(context, tree);
  if (conditionOf(tree) === "intact") await tree.git.run(["clean", "--quiet", "-ffdx"]);
  const removal = await removeLocked(context, tree, "unfinished", { force: true, requested: true });
  if (removal.outcome === "kept") throw refusal(tree.name, removal.blockers, "");
  await dropSaved(context.repo, {
    id: removal.restoreId,
    folder: statePath(context.repo, "removed", removal.restoreId),
  });
}

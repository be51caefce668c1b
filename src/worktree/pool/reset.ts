// Makes a slot ready for its next user. Whatever that would overwrite or delete is saved and verified first, as in a
// removal, and git is never forced, so what is written meanwhile stays in the slot.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { deleteFile, entryAt } from "../../base/files.ts";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { filesInTheWay, gitFailure } from "../../git/failure.ts";
import { dropOperation } from "../../git/operations.ts";
import {
  ancestorsOf,
  deleteEmptyParents,
  fromBytes,
  rawEntryAt,
  type RawPath,
  toBytes,
  toText,
} from "../../git/raw-paths.ts";
import { choicePath } from "../../sandbox/paths.ts";
import { checkpointIds, forgetHistory, hasHistory } from "../checkpoints/records.ts";
import type { Assessment } from "../gate/assess.ts";
import { type BranchFate, decideBranch, deleteJudgedBranch } from "../gate/branch.ts";
import type { Inventory } from "../gate/inventory.ts";
import { treePathsOf } from "../gate/isolation.ts";
import { beingWritten, isWork, type Keep, unknown } from "../gate/reasons.ts";
import { readStatus, uncommittedPaths } from "../gate/status.ts";
import type { Base } from "../register/base.ts";
import { checkOutSubmodules, parallelGit } from "../register/checkout.ts";
import { prepareGitCrypt, settleDecryptedFiles } from "../register/git-crypt.ts";
import { tearDown } from "../remove/steps.ts";
import { applySeeds } from "../seed/apply.ts";
import { planSeeds } from "../seed/plan.ts";
import { outputOf } from "../sync/lockfiles.ts";
import type { Context } from "../tree/context.ts";
import { dropScratchExcludes, hasScratchExcludes } from "../tree/excludes.ts";
import { updateMarker } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";
import { dropUnusedAnchors } from "../undo/checkpoint-anchors.ts";
import { deleteSaved } from "../undo/delete-saved.ts";
import { filteredFiles } from "../undo/filtered.ts";
import { homeFiles } from "../undo/homes.ts";
import { dropSaved, fileRecord, writeRecord } from "../undo/records.ts";
import { saveVerified, type Verified } from "../undo/save-verified.ts";
import { beginRecord, type Occasion } from "../undo/save.ts";
import { forgetPreparation, renewPreparation, validPreparation } from "./preparation.ts";
import { forgetRemovedLinks, leftoverSettings } from "./settings.ts";

export interface Reset {
  tree: Tree;
  branch: BranchFate | null;
  /** Null if there was nothing to save. */
  saved: string[] | null;
}

interface ResetOptions {
  kind: "reset" | "refreshed";
  force?: boolean;
  /** What the slot is seeded by from now on, in place of .worktreeinclude. */
  include: string[] | undefined;
}

type Slot = Assessment<Tree> & { inventory: Inventory };

/** The caller holds the slot's lock, and either the gate has passed it or `force` is set. */
export async function resetSlot(
  context: Context,
  slot: Slot,
  base: Base,
  { kind, force = false, include }: ResetOptions,
): Promise<Reset | { keeps: Keep[] }> {
  const { tree, report, inventory } = slot;
  const [plan, changes, homes, overwritesFiltered, preparation] = await Promise.all([
    planSeeds(context, { ...tree.marker, include }),
    changesTo(slot, base),
    homeFiles(context, tree),
    changesFilteredFiles(slot, base),
    // Only a slot that is handed out knows the base of its next job.
    isDeepStrictEqual(include, tree.marker.include)
      ? validPreparation(context, tree, kind === "refreshed" ? base.commit : undefined)
      : undefined,
  ]);
  const settings = await leftoverSettings(context, slot, plan, Object.keys(preparation?.settings ?? {}));
  const disturbed = [
    ...settings,
    ...standingInTheWay(tree, changes.added),
    ...outdatedInstalls(context, slot, changes.paths),
  ];
  const changesIgnoreRules = changes.paths.some((path) => /(^|\/)\.gitignore$/.test(path));
  const fate = tree.marker.branch === null ? null : await decideBranch(context, slot, { force });
  const clears = force && (report.keeps.some(isWork) || tree.marker.phase !== "ready");
  const losesWork = clears || report.keeps.some(isWork) || homes.length > 0 || overwritesFiltered;
  // An agent may have destroyed what only a checkpoint still holds.
  const losesHistory = hasHistory(tree);
  const exposesFiles = changesIgnoreRules || hasScratchExcludes(tree);

  return holdingInterrupts(async () => {
    const needsSave = losesWork || losesHistory || disturbed.length > 0 || exposesFiles;
    const verified = needsSave
      ? await save(context, slot, { kind, requested: force, own_branch: fate }, force)
      : undefined;
    if (verified && "keeps" in verified) return verified;

    const { precious, repositories } = verified?.inventory ?? inventory;
    let losesFiles = false;
    const clear: Clear = (paths) => {
      for (const path of paths)
        if (verified && deleteSaved(verified.deletable, path)) deleteEmptyParents(tree.path, path);
      losesFiles ||= [...precious, ...repositories].some((path) => !rawEntryAt(tree.path, path));
    };
    const moves = clears || report.head !== base.commit || report.branch !== null;
    // A slot that is left half-way is then rebuilt, like any tree whose creation was killed.
    const building = moves ? updateMarker(tree, { phase: "building" }) : tree;
    if (!preparation) forgetPreparation(tree);
    clear(disturbed);
    const rewritten = settings.filter((path) => rawEntryAt(tree.path, path));
    if (clears) await clearWork(tree, inventory, clear);
    const head = verified?.saved.record.head ?? report.head;
    const keeps = moves ? await checkOutBase(context, slot, base, { clears, head }) : [];
    if (keeps.length > 0) {
      updateMarker(building, { phase: "ready" });
      return { keeps };
    }
    await dropScratchExcludes(context.repo, tree);
    const late = [...rewritten, ...(clears || exposesFiles ? await clearUncommitted(tree, clear) : [])];
    await tearDown(treePathsOf(context, tree));
    // A slot that was confined stays so, for its ignored files are still a confined program's work.
    if (report.isolation?.mode === "host") deleteFile(choicePath(tree.adminDir));
    forgetRemovedLinks(tree);
    const hadCheckpoints = checkpointIds(tree).length > 0;
    forgetHistory(tree);
    await applySeeds(context, building, plan);
    if (preparation) renewPreparation(tree, preparation);

    const measured = { base_branch: base.ref && base.label, base_full_ref: base.ref, base_ref: base.commit };
    const ready = updateMarker(building, {
      ...measured,
      id: randomUUID(),
      branch: null,
      adopted_branch: false,
      include,
      phase: "ready",
    });
    const branch = await deleteJudgedBranch(context, fate);
    const isWorthKeeping = losesWork || losesFiles;
    if (verified && !isWorthKeeping) {
      const { saved } = verified;
      // Its files are all still in the slot, so it need not outlast `restore-days`.
      if (losesHistory) writeRecord({ ...saved, record: { ...saved.record, requested: true } });
      else await dropSaved(context.repo, saved);
    }
    if (hadCheckpoints) await dropUnusedAnchors(context.repo);
    if (late.length > 0) return { keeps: beingWritten(late.map(toText), []) };
    if (verified && isWorthKeeping) return { tree: ready, branch, saved: verified.saved.record.saved };
    return { tree: ready, branch, saved: losesHistory ? [] : null };
  });
}

/** Deletes what was saved at or below these paths. */
type Clear = (paths: RawPath[]) => void;

async function save(
  context: Context,
  slot: Slot,
  occasion: Occasion,
  force: boolean,
): Promise<Verified | { keeps: Keep[] }> {
  const begun = beginRecord(context, slot, occasion);
  try {
    const result = await saveVerified(context, begun, slot, { tree: slot.tree, force });
    return "keeps" in result ? result : { ...result, saved: fileRecord(context, result.saved) };
  } finally {
    if (entryAt(begun.folder)) await dropSaved(context.repo, begun);
  }
}

/** The tracked paths that the move to the base changes. They matter only to ignored files. */
async function changesTo({ tree, report, inventory }: Slot, base: Base) {
  if (report.head === base.commit || inventory.ignored.length === 0) return { paths: [], added: [] };
  const args = ["diff-tree", "-r", "--name-status", "-z", report.head ?? tree.marker.base_ref, base.commit];
  const fields = fromBytes(await tree.git.bytes(args));
  const paths = fields.filter((_, index) => index % 2 === 1);
  return { paths, added: paths.filter((_, index) => report.head === null || fields[index * 2] === "A") };
}

function standingInTheWay(tree: Tree, added: RawPath[]): RawPath[] {
  const isFile = (path: RawPath) => rawEntryAt(tree.path, path)?.isDirectory() === false;
  return added.flatMap((path) => ancestorsOf(path).find(isFile) ?? (rawEntryAt(tree.path, path) ? path : []));
}

/** What a job installed from a lockfile that is about to change, where neither the hook nor sync would install again. */
function outdatedInstalls({ config }: Context, { inventory }: Slot, changed: RawPath[]): RawPath[] {
  const { hooks, sync } = config.agents.worktree;
  if (hooks.created) return [];
  const unattended = [...changed, ...uncommittedPaths(inventory)].filter((path) => !sync || path.includes("/"));
  const outputs = new Set(unattended.map(outputOf));
  return inventory.regenerable.filter((folder) => outputs.has(folder));
}

/** Git would overwrite such a file as if it were unchanged. */
async function changesFilteredFiles({ tree, report }: Slot, base: Base): Promise<boolean> {
  const filtered = report.head === null || report.head === base.commit ? [] : await filteredFiles(tree);
  if (filtered.length === 0) return false;
  const changed = fromBytes(await tree.git.bytes(["diff-tree", "-r", "--name-only", "-z", "HEAD", base.commit, "--"]));
  return changed.some((path) => filtered.includes(path));
}

/** Takes away nested repositories, a paused operation, the index with its flags, and then the files that differ. */
async function clearWork(tree: Tree, { repositories }: Inventory, clear: Clear): Promise<void> {
  clear(repositories);
  await dropOperation(tree);
  for (const name of ["modules", "index"]) rmSync(join(tree.adminDir, name), { recursive: true, force: true });
  await tree.git.text(["reset", "--quiet"]);
  await clearUncommitted(tree, clear);
}

/** Brings the files back to the index. Returns those that were written after the save, and so stay. */
async function clearUncommitted(tree: Tree, clear: Clear): Promise<RawPath[]> {
  const { edited, deleted, untracked } = await readStatus(tree);
  const paths = [...edited, ...deleted, ...untracked.map((path) => path.replace(/\/$/, ""))];
  clear(paths);
  const isThere = (path: RawPath) => rawEntryAt(tree.path, path) !== undefined;
  const [left, missing] = [paths.filter(isThere), [...edited, ...deleted].filter((path) => !isThere(path))];
  if (missing.length > 0)
    await tree.git.text(["checkout-index", "--index", "-z", "--stdin"], { input: toBytes(missing) });
  return left;
}

/** Returns the reasons to keep the slot instead: files that git would not overwrite, or a commit made since `head`. */
async function checkOutBase(
  context: Context,
  { tree, inventory }: Slot,
  base: Base,
  { clears, head }: { clears: boolean; head: string | null },
): Promise<Keep[]> {
  context.reporter.step(`resetting ${tree.name}`);
  await prepareGitCrypt(context.repo, tree);
  const git = (await parallelGit(context, tree)).with({ config: { "core.logAllRefUpdates": "true" } });
  const label = `rimz: reset ${randomUUID()}`;
  const toward = (commit: string) => [
    "checkout",
    "--quiet",
    "--detach",
    "--no-overwrite-ignore",
    "--no-recurse-submodules",
    commit,
    "--",
  ];
  const result = await git.run(toward(base.commit), { env: { GIT_REFLOG_ACTION: label } });
  const inTheWay = filesInTheWay(result);
  if (inTheWay) return beingWritten(inTheWay, []);
  if (result.status !== 0) throw gitFailure(toward(base.commit), result);

  // A checkout cannot be told where HEAD should be, so its entry in the reflog, if it moved HEAD, says what it left.
  const log = await git.text(["log", "--walk-reflogs", "--no-show-signature", "-2", "--format=%H %gs", "HEAD", "--"]);
  const [last = "", previous] = log.split("\n");
  const left = last.endsWith(label) && previous?.split(" ")[0];
  if (left && head !== null && left !== head) {
    await git.text(toward(left));
    return unknown("got a new commit after it was checked", "try again");
  }
  await settleDecryptedFiles(tree);
  const present = !clears && inventory.submodules.some((path) => inventory.repositories.includes(path));
  await checkOutSubmodules(context, tree, { present });
  return [];
}

// Makes a slot ready for its next user. Whatever that would overwrite or delete is saved first, as in a removal.
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { git, gitBytes } from "../../git/run.ts";
import type { Context } from "../context.ts";
import type { Base } from "../create/base.ts";
import { checkoutOptions, checkOutSubmodules } from "../create/checkout.ts";
import type { Assessment } from "../gate/assess.ts";
import { type BranchFate, decideBranch, settleBranch } from "../gate/branch.ts";
import { siteOf } from "../gate/confinement.ts";
import { ancestorsOf, type Inventory } from "../gate/inventory.ts";
import { fromBytes, onDisk, toRaw } from "../gate/raw-paths.ts";
import { isWork, OPERATION_STATE } from "../gate/reasons.ts";
import { updateMarker } from "../marker.ts";
import { putBack, tearDown } from "../removal-steps.ts";
import { applySeeds, readSeeds, sameAsSource } from "../seed/apply.ts";
import { planSeeds } from "../seed/plan.ts";
import { inTree, type Tree } from "../trees.ts";
import { beginRecord, fileRecord, saveTree } from "../undo/save.ts";

type ResetKind = "reset" | "refreshed";

export interface Reset {
  tree: Tree;
  branch: BranchFate | null;
  /** Null if there was nothing to save. */
  saved: string[] | null;
}

/** The caller holds the slot's lock, and either the gate has passed it or `force` is set. */
export async function resetSlot(
  context: Context,
  assessment: Assessment<Tree> & { inventory: Inventory },
  base: Base,
  { kind, force = false }: { kind: ResetKind; force?: boolean },
): Promise<Reset> {
  const { tree, row, inventory } = assessment;
  const holdsWork = row.keeps.some(isWork);
  const clears = force && (holdsWork || tree.marker.phase !== "ready");
  const seeds = readSeeds(tree);
  const ignored = new Set(inventory.precious);
  const staleSeeds = seeds.copies.filter((path) => ignored.has(toRaw(path)) && !sameAsSource(seeds, tree, path));
  const [plan, disturbsIgnored] = await Promise.all([planSeeds(context), wouldDisturbIgnored(assessment, base)]);
  const fate = tree.marker.branch === null ? null : await decideBranch(context, assessment, { force });
  const losesFiles = staleSeeds.length > 0 || (disturbsIgnored && ignored.size + inventory.repositories.length > 0);
  const saved = holdsWork || clears || losesFiles ? await save(context, assessment, kind, fate) : null;

  await tearDown(siteOf(context, tree));
  let slot = tree;
  if (clears || row.head !== base.commit || row.branch !== null) {
    context.reporter.step(`resetting ${tree.name}`);
    // A slot that is left half-way is then rebuilt, like any tree whose creation was killed.
    slot = updateMarker(slot, { phase: "building" });
    if (clears) await clearWork(tree, inventory);
    // Unforced, git refuses to overwrite an edit that was made since the gate looked.
    await git(
      tree.path,
      ["checkout", "--quiet", ...(clears ? ["--force"] : []), "--detach", "--no-recurse-submodules", base.commit, "--"],
      await checkoutOptions(context, tree),
    );
    if (clears || disturbsIgnored) await git(tree.path, ["clean", "--quiet", "-ffd"], inTree(tree));
    await checkOutSubmodules(context, tree, {
      present: !clears && inventory.submodules.some((path) => inventory.repositories.includes(path)),
    });
  }
  for (const path of staleSeeds) rmSync(join(tree.path, path), { force: true });
  await applySeeds(context, slot, plan);

  const measured = { base_branch: base.ref && base.label, base_full_ref: base.ref, base_ref: base.commit };
  slot = updateMarker(slot, { ...measured, id: randomUUID(), branch: null, adopted_branch: false, phase: "ready" });
  return { tree: slot, branch: await settleBranch(context, fate), saved };
}

async function save(
  context: Context,
  assessment: Assessment<Tree>,
  kind: ResetKind,
  fate: BranchFate | null,
): Promise<string[]> {
  const begun = beginRecord(context, assessment, kind, fate);
  try {
    return fileRecord(context, await saveTree(context, begun, assessment.tree, assessment.inventory)).record.saved;
  } catch (error) {
    await putBack(context, begun);
    throw error;
  }
}

/** Git overwrites an ignored file without a word when the new commit tracks its path, and new rules can expose one. */
async function wouldDisturbIgnored(
  { tree, row, inventory }: Assessment<Tree> & { inventory: Inventory },
  base: Base,
): Promise<boolean> {
  if (row.head === null || row.head === base.commit || inventory.ignored.length === 0) return false;
  const changed = fromBytes(
    await gitBytes(tree.path, ["diff-tree", "-r", "--name-only", "-z", row.head, base.commit], inTree(tree)),
  );
  const files = new Set(inventory.precious);
  const folders = new Set(inventory.precious.flatMap(ancestorsOf));
  return changed.some(
    (path) =>
      /(^|\/)\.gitignore$/.test(path) ||
      folders.has(path) ||
      [path, ...ancestorsOf(path)].some((part) => files.has(part)),
  );
}

/** Takes away what a forced checkout would leave: nested repositories, a paused operation, and flags in the index. */
async function clearWork(tree: Tree, { repositories }: Inventory): Promise<void> {
  for (const path of repositories) rmSync(onDisk(tree.path, path), { recursive: true, force: true });
  for (const name of [...OPERATION_STATE, "modules", "index"])
    rmSync(join(tree.adminDir, name), { recursive: true, force: true });
  await git(tree.path, ["reset", "--quiet"], inTree(tree));
}

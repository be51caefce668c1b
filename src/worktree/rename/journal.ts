// A rename is written down before its first step, and every step can be repeated, so the next command finishes one that was killed.
import { rmSync } from "node:fs";
import * as v from "valibot";
import { holdingInterrupts } from "../../base/interrupts.ts";
import { recordFormat } from "../../base/records.ts";
import { branchRef, commitOf } from "../../git/queries.ts";
import { tryFormat, tryPath } from "../../git/try-record.ts";
import { withIsolationLock } from "../../sandbox/paths.ts";
import { withMergeLock } from "../fast-forward/journal.ts";
import { renameDestination } from "../proof/landings.ts";
import { removePushGuard } from "../register/push-guard.ts";
import { withTreeLock } from "../remove/tree-lock.ts";
import { type Context, statePath, withRepositoryLock } from "../tree/context.ts";
import { CommitId, type Marker, updateMarker } from "../tree/marker.ts";
import { dashed } from "../tree/names.ts";
import { listTrees, type Tree, treeNamed } from "../tree/trees.ts";
import { listSaved, withRecordLock, writeRecord } from "../undo/records.ts";

const RenameSchema = v.object({
  /** The tree's. */
  id: v.string(),
  from: v.string(),
  /** As it was written, with its slashes. */
  to: v.string(),
  /** The branch that takes the new name, if one does. */
  branch: v.nullable(v.object({ name: v.string(), tip: CommitId })),
  /** The trees that are based on that branch. */
  stacked: v.array(v.object({ name: v.string(), id: v.string() })),
});
export type Rename = v.InferOutput<typeof RenameSchema>;

export const renameFormat = recordFormat("rename journal", 1, RenameSchema);

const journalPath = ({ repo }: Context, from: string) => statePath(repo, "renaming", `${from}.json`);

/** The merge lock comes first, so no work lands on the branch meanwhile, and two renames cannot wait for each other. */
export function withRenameLocks<T>(context: Context, rename: Rename, work: () => Promise<T>, waitMs?: number) {
  const names = new Set([rename.from, dashed(rename.to), ...rename.stacked.map(({ name }) => name)]);
  const underNames = [...names].reduceRight((inner, name) => () => withTreeLock(context, name, inner, waitMs), work);
  return withMergeLock(context, underNames, waitMs);
}

/** The caller holds the locks. */
export function carryOut(context: Context, rename: Rename): Promise<void> {
  return holdingInterrupts(async () => {
    renameFormat.write(journalPath(context, rename.from), rename);
    await finish(context, rename.from);
  });
}

export async function finishInterrupted(context: Context, from: string): Promise<void> {
  const rename = renameFormat.read(journalPath(context, from));
  if (rename) await withRenameLocks(context, rename, () => finish(context, from), 0);
}

async function finish(context: Context, from: string): Promise<void> {
  const { repo } = context;
  const rename = renameFormat.read(journalPath(context, from));
  if (!rename) return;
  const { id, to, branch } = rename;
  const forget = () => rmSync(journalPath(context, from));
  const tree = listTrees(repo).find((tree): tree is Tree => tree.marker?.id === id);
  // A command that was waiting for the locks may have removed the tree, or taken the name.
  if (!tree || (treeNamed(repo, dashed(to)) ?? tree).adminDir !== tree.adminDir) return forget();

  if (branch && !(tree.marker.branch === to && (await hasBranch(context, to)))) {
    const move = () => withRepositoryLock(repo, () => moveBranch(context, tree, branch, to));
    await withIsolationLock(tree.adminDir, move).catch(async (error: unknown) => {
      // Git has refused, so nothing has changed.
      if (await hasBranch(context, branch.name)) forget();
      throw error;
    });
  }
  await removePushGuard(context, tree.marker);
  if (branch) await followBase(context, rename, branch.name);
  const tried = tryFormat.read(tryPath(repo));
  if (tried?.name === from) tryFormat.write(tryPath(repo), { ...tried, name: dashed(to) });
  updateMarker(tree, {
    name: dashed(to),
    written_name: to,
    renamed: true,
    generated_name: false,
    ...(branch && { branch: to }),
  });
  forget();
}

/** Git deletes the old ref, makes the new one, points HEAD at it and moves the settings, and can be killed between any two. */
async function moveBranch(context: Context, tree: Tree, { name, tip }: NonNullable<Rename["branch"]>, to: string) {
  const { git } = context.repo;
  if (name === to) return;
  if (await hasBranch(context, name)) {
    await git.text(["branch", "--move", "--", name, to]);
    return;
  }
  if (!(await hasBranch(context, to))) await git.text(["update-ref", branchRef(to), tip, ""]);
  if ((await tree.git.ask(["symbolic-ref", "--quiet", "HEAD"])) === branchRef(name))
    await tree.git.text(["symbolic-ref", "HEAD", branchRef(to)]);
  await git.run(["config", "--local", "--rename-section", `branch.${name}`, `branch.${to}`]);
}

/** Stacked trees, removed ones too, and their landings would otherwise refer to a later branch of the old name. */
async function followBase(context: Context, { to, stacked }: Rename, old: string): Promise<void> {
  const base: Partial<Marker> = { base_branch: to, base_full_ref: branchRef(to) };
  for (const tree of listTrees(context.repo))
    if (tree.marker && stacked.some(({ id }) => id === tree.marker.id)) updateMarker(tree, base);
  renameDestination(context.repo, branchRef(old), branchRef(to));
  for (const saved of listSaved(context)) {
    const { record } = saved;
    const rewrite = async () => writeRecord({ ...saved, record: { ...record, marker: { ...record.marker, ...base } } });
    if (record.marker.base_full_ref === branchRef(old)) await withRecordLock(context, saved, rewrite);
  }
}

async function hasBranch({ repo }: Context, name: string): Promise<boolean> {
  return Boolean(await commitOf(repo, branchRef(name)));
}

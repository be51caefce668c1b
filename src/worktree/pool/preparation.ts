// What sync and the `created` hook did for a slot holds only while the lockfiles that they read and the env files that
// they wrote stay as they were. A slot has this record for just that long.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { deleteFile, entryAt } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import { toText } from "../../git/raw-paths.ts";
import { takeInventory } from "../gate/inventory.ts";
import { readSeeds, sameAsSource } from "../seed/apply.ts";
import { digestOf } from "../seed/digest.ts";
import { copiedFiles } from "../seed/plan.ts";
import { lockfilesAt } from "../sync/lockfiles.ts";
import { forgetInstalls } from "../sync/state.ts";
import type { Context } from "../tree/context.ts";
import { regenerableFolders } from "../tree/regenerable.ts";
import type { Tree } from "../tree/trees.ts";
import { settingsIn } from "./settings.ts";

const Digest = v.nullable(v.string());

const PreparationSchema = v.object({
  hook: v.nullable(v.string()),
  /** By path: git's id of each. */
  lockfiles: v.record(v.string(), v.string()),
  /** By path: when each was last written. A job that installs from an edit and then undoes it leaves only this trace. */
  written: v.record(v.string(), v.nullable(v.number())),
  /** By path: the env files and seeds that the preparation wrote, and the main checkout's files of those names. */
  settings: v.record(v.string(), v.object({ own: Digest, source: Digest })),
});

export type Preparation = v.InferOutput<typeof PreparationSchema>;

export const preparationFormat = recordFormat("preparation record", 1, PreparationSchema);

export function preparesTrees({ config }: Context): boolean {
  return config.agents.worktree.sync || Boolean(config.agents.worktree.hooks.created);
}

export function isPrepared(tree: Tree): boolean {
  return entryAt(recordPath(tree)) !== undefined;
}

/** Call it once both sync and the hook have succeeded. */
export async function recordPreparation(context: Context, tree: Tree): Promise<void> {
  if (!preparesTrees(context)) return;
  const seeds = readSeeds(tree);
  const [lockfiles, inventory] = await Promise.all([
    lockfilesAt(context.repo, tree.marker.base_ref),
    takeInventory(tree, regenerableFolders(context.config)),
  ]);
  const copies = new Set(copiedFiles(seeds));
  const made = (await settingsIn(context, tree, inventory, seeds))
    .map(toText)
    .filter((path) => !seeds.links.includes(path) && !(copies.has(path) && sameAsSource(seeds, tree, path)));
  renewPreparation(tree, { hook: hookOf(context), lockfiles, settings: digestsOf(tree, made) });
}

/** The preparation, if it still holds, and if `commit` is given would do for that too. */
export async function validPreparation(context: Context, tree: Tree, commit?: string) {
  const preparation = readPreparation(tree);
  if (!preparation) return undefined;
  const { hook, lockfiles, written, settings } = preparation;
  const holds =
    isDeepStrictEqual(written, writeTimes(tree, Object.keys(lockfiles))) &&
    isDeepStrictEqual(settings, digestsOf(tree, Object.keys(settings))) &&
    (!commit || (hook === hookOf(context) && isDeepStrictEqual(lockfiles, await lockfilesAt(context.repo, commit))));
  return holds ? preparation : undefined;
}

/** For after a reset, whose own writes to the lockfiles installed nothing. */
export function renewPreparation(tree: Tree, preparation: Omit<Preparation, "written">): void {
  const written = writeTimes(tree, Object.keys(preparation.lockfiles));
  preparationFormat.write(recordPath(tree), { ...preparation, written }, { durable: false });
}

export function forgetPreparation(tree: Tree): void {
  forgetInstalls(tree);
  deleteFile(recordPath(tree));
}

/** One that cannot be read costs only another preparation. */
function readPreparation(tree: Tree): Preparation | undefined {
  return preparationFormat.tryRead(recordPath(tree));
}

function writeTimes(tree: Tree, paths: string[]): Preparation["written"] {
  return Object.fromEntries(paths.map((path) => [path, entryAt(join(tree.path, path))?.ctimeMs ?? null]));
}

function digestsOf(tree: Tree, paths: string[]): Preparation["settings"] {
  const { source } = readSeeds(tree);
  return Object.fromEntries(
    paths.map((path) => [path, { own: digestOf(join(tree.path, path)), source: digestOf(join(source, path)) }]),
  );
}

function hookOf({ config }: Context): string | null {
  return config.agents.worktree.hooks.created || null;
}

function recordPath({ adminDir }: Tree): string {
  return join(adminDir, "rimz-preparation.json");
}

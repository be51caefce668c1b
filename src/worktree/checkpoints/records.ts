// A tree's checkpoints lie in its admin folder, so they leave and come back with it: a record each, and packs of objects.
import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { RimzError } from "../../base/errors.ts";
import { entryAt, namesIn } from "../../base/files.ts";
import { recordFormat } from "../../base/records.ts";
import { CommitId as ObjectId } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";

/** Its paths are raw, one byte to a character. */
const StateSchema = v.object({
  head: ObjectId,
  /** Null on a detached HEAD, and true for the tree's own, which can be renamed. */
  branch: v.nullable(v.union([v.string(), v.literal(true)])),
  /** The index as a tree or a commit, without the entries of the next two fields. */
  index: ObjectId,
  /** Lines for `update-index --index-info`. */
  unmerged: v.array(v.string()),
  /** Added with `git add -N`: each path, and git's mode for it. */
  intended: v.array(v.tuple([v.string(), v.string()])),
  /** The tree that committing everything would make. */
  files: ObjectId,
  /** A tree of the files that a checkout of `files` may not bring back byte for byte. */
  verbatim: ObjectId,
  /** The permissions of those among them that are not the usual ones. */
  modes: v.array(v.tuple([v.string(), v.number()])),
  left_out: v.array(v.string()),
});

const CheckpointSchema = v.object({
  id: v.pipe(v.string(), v.digits()),
  at: v.string(),
  label: v.string(),
  /** Its label is the user's own, so it is never thinned out. */
  named: v.boolean(),
  agent: v.nullable(v.string()),
  prompt: v.nullable(v.string()),
  ends_turn: v.boolean(),
  /** The files at its turn's start, else those of the checkpoint before it, else its commit. */
  before: ObjectId,
  change: v.object({ files: v.number(), added: v.number(), deleted: v.number() }),
  /** The tree's base at the time. The packs leave out what it holds. */
  base: ObjectId,
  /** When it was last marked as reviewed. */
  seen_at: v.optional(v.string()),
  ...StateSchema.entries,
});

export type State = v.InferOutput<typeof StateSchema>;
export type Checkpoint = v.InferOutput<typeof CheckpointSchema>;

export const checkpointFormat = recordFormat("checkpoint", 1, CheckpointSchema);

type Owner = Pick<Tree, "adminDir">;

export const checkpointsFolder = ({ adminDir }: Owner) => join(adminDir, "rimz-checkpoints");
export const reviewPath = ({ adminDir }: Owner) => join(adminDir, "rimz-review.json");
const recordPath = (tree: Owner, id: string) => join(checkpointsFolder(tree), `${id}.json`);

/** Newest first. */
export function checkpointIds(tree: Owner): string[] {
  const ids = namesIn(checkpointsFolder(tree)).flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? []);
  return ids.sort((a, b) => Number(b) - Number(a));
}

export function readCheckpoint(tree: Owner, id: string | undefined): Checkpoint | undefined {
  return id && /^\d{1,15}$/.test(id) ? checkpointFormat.read(recordPath(tree, id)) : undefined;
}

/** Newest first. */
export function listCheckpoints(tree: Owner): Checkpoint[] {
  return checkpointIds(tree).flatMap((id) => readCheckpoint(tree, id) ?? []);
}

export function findCheckpoint(tree: Tree, id: string): Checkpoint {
  const found = readCheckpoint(tree, id);
  if (found) return found;
  throw new RimzError(
    "NOT_FOUND",
    `${tree.name} has no checkpoint \`${id}\``,
    `\`rimz worktree history ${tree.name}\` lists them`,
  );
}

export function lastSeen(checkpoints: Checkpoint[]): Checkpoint | undefined {
  return checkpoints.reduce<Checkpoint | undefined>(
    (latest, one) => ((one.seen_at ?? "") > (latest?.seen_at ?? "") ? one : latest),
    undefined,
  );
}

export function writeCheckpoint(tree: Owner, checkpoint: Checkpoint): Checkpoint {
  checkpointFormat.write(recordPath(tree, checkpoint.id), checkpoint);
  return checkpoint;
}

export function deleteCheckpoint(tree: Owner, { id }: Checkpoint): void {
  rmSync(recordPath(tree, id), { force: true });
}

/** Whether there is a review, or a checkpoint of more than the tree's base. One that cannot be read may be. */
export function hasHistory(tree: Owner): boolean {
  const isOfBase = (one: Checkpoint | undefined) =>
    one?.change.files === 0 && one.head === one.base && one.index === one.head && !one.named;
  const [first, second] = checkpointIds(tree);
  if (second || entryAt(reviewPath(tree))) return true;
  return first !== undefined && !isOfBase(checkpointFormat.tryRead(recordPath(tree, first)));
}

export function forgetHistory(tree: Owner): void {
  for (const path of [checkpointsFolder(tree), reviewPath(tree)]) rmSync(path, { recursive: true, force: true });
}

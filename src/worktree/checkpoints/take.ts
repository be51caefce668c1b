// Takes a checkpoint, unless nothing has changed since the last.
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../base/errors.ts";
import { pick } from "../../base/records.ts";
import { type RawPath, toText } from "../../git/raw-paths.ts";
import { collectConfinedWork } from "../gate/isolation.ts";
import { withSameTree } from "../remove/tree-lock.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";
import { anchorBase } from "../undo/checkpoint-anchors.ts";
import { differs, sizeOfChange } from "./compare.ts";
import { packObjects } from "./objects.ts";
import { type Checkpoint, checkpointIds, readCheckpoint, writeCheckpoint } from "./records.ts";
import { takeSnapshot } from "./snapshot.ts";
import { thinIfDue } from "./thin.ts";

export interface Occasion {
  label: string;
  /** The label is the user's own. */
  named?: boolean;
  agent?: string | undefined;
  /** The message or prompt that began the agent's turn. */
  prompt?: string | undefined;
  /** For the end of a turn: the id of the checkpoint that it began at. */
  since?: string | undefined;
}

export interface Taken {
  checkpoint: Checkpoint;
  isNew: boolean;
  /** What is left out as of now. An older checkpoint also lists what was when it was taken. */
  leftOut: string[];
}

export function takeCheckpoint(context: Context, given: Tree, occasion: Occasion): Promise<Taken> {
  return withSameTree(context, given, (tree) => saveAndThin(context, tree, occasion));
}

/** The caller holds the tree's lock. */
export async function saveAndThin(context: Context, tree: Tree, occasion: Occasion): Promise<Taken> {
  const taken = await saveCheckpoint(context, tree, occasion);
  const warn = (error: unknown) => context.reporter.warn(`old checkpoints were not thinned: ${messageOf(error)}`);
  if (taken.isNew) await thinIfDue(context.repo, tree, taken.checkpoint).catch(warn);
  return taken;
}

/** The caller holds the tree's lock. The files in `verbatim` are kept byte for byte, even if nothing has changed. */
export async function saveCheckpoint(
  context: Context,
  tree: Tree,
  { label, named = false, agent, prompt, since }: Occasion,
  verbatim: RawPath[] = [],
): Promise<Taken> {
  const { repo } = context;
  await collectConfinedWork(context, tree);
  const [lastId] = checkpointIds(tree);
  const last = readCheckpoint(tree, lastId);
  const start = readCheckpoint(tree, since);
  using snapshot = await takeSnapshot(repo, tree, verbatim);
  const { state, git, loose } = snapshot;
  const pack = (checkpoint: Checkpoint) => packObjects(repo, tree, [checkpoint], { loose, stored: last });
  const before = (start ?? last)?.files ?? state.head;
  const story = { label, named, agent: agent ?? null, prompt: prompt ?? null, ends_turn: start !== undefined, before };
  const leftOut = state.left_out.map(toText);
  const measure = () => sizeOfChange(git, before, state.files);

  if (last && !(await differs(git, last, state))) {
    const everLeftOut = [...new Set([...last.left_out, ...state.left_out])];
    const same = { ...last, ...(verbatim.length > 0 && state), left_out: everLeftOut };
    // One that was taken during the turn, such as for a review, turns out to be its end.
    if (start && start.id !== last.id && !last.ends_turn)
      Object.assign(same, story, last.named && pick(last, "named", "label"), { change: await measure() });
    if (named)
      Object.assign(same, { named, label: last.named && last.label !== label ? `${last.label}; ${label}` : label });
    if (same.verbatim !== last.verbatim) await pack(same);
    if (!isDeepStrictEqual(same, last)) writeCheckpoint(tree, same);
    return { checkpoint: same, isNew: false, leftOut };
  }

  const checkpoint: Checkpoint = {
    id: String(Number(lastId ?? 0) + 1),
    at: new Date().toISOString(),
    ...story,
    change: { files: 0, added: 0, deleted: 0 },
    base: tree.marker.base_ref,
    ...state,
  };
  const [change] = await Promise.all([
    measure(),
    pack(checkpoint),
    checkpoint.base !== last?.base && anchorBase(repo, tree),
  ]);
  return { checkpoint: writeCheckpoint(tree, { ...checkpoint, change }), isNew: true, leftOut };
}

// Drops old checkpoints, and packs the rest into one file, in which each is stored as its difference from another.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { entryAt, namesIn } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import type { Tree } from "../tree/trees.ts";
import { packObjects, packsFolder } from "./objects.ts";
import { type Checkpoint, deleteCheckpoint, lastSeen, listCheckpoints } from "./records.ts";

const EVERY = 25;
const SLACK_BYTES = 2 ** 20;
const USUAL = { newest: 100, hours: 100 };
const WHEN_LARGE = { newest: 10, hours: 0 };
const LARGE_BYTES = 2 ** 30;

/** `checkpoints` are newest first. Of the older ones, the last of each hour stays. */
export function worthKeeping(checkpoints: Checkpoint[], { newest, hours } = USUAL): Checkpoint[] {
  const hourOf = (one: Checkpoint | undefined) => one?.at.slice(0, 13);
  const hourly = checkpoints.slice(newest).filter((one, at, older) => hourOf(one) !== hourOf(older[at - 1]));
  const kept = new Set([...checkpoints.slice(0, newest), ...hourly.slice(0, hours), lastSeen(checkpoints)]);
  return checkpoints.filter((one) => one.named || kept.has(one));
}

/** The caller holds the tree's lock. A kill at any step leaves each remaining record its objects. */
export async function thinIfDue(repo: Repository, tree: Tree, newest: Checkpoint): Promise<void> {
  const files = namesIn(packsFolder(tree)).map((name) => join(packsFolder(tree), name));
  const sizes = files.map((file) => entryAt(file)?.size ?? 0);
  const bytes = sizes.reduce((sum, size) => sum + size, 0);
  // Until then each has a whole copy of any large file that it changed.
  const hasDoubled = bytes > 2 * Math.max(...sizes) + SLACK_BYTES;
  if (Number(newest.id) % EVERY !== 0 && !hasDoubled) return;
  const all = listCheckpoints(tree);
  const kept = worthKeeping(all, bytes > LARGE_BYTES ? WHEN_LARGE : USUAL);
  const pack = await packObjects(repo, tree, kept);
  for (const one of all) if (!kept.includes(one)) deleteCheckpoint(tree, one);
  for (const file of files) if (!pack || !file.includes(pack)) rmSync(file, { force: true });
}

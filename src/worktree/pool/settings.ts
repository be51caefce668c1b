// The ignored files that tell a job where to connect and with which keys. Unlike build output, they never pass to the next.
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { ancestorsOf, rawEntryAt, type RawPath, toText } from "../../git/raw-paths.ts";
import type { Inventory } from "../gate/inventory.ts";
import { readSeeds, sameAsSource, SEEDS_FILE, seedsFormat } from "../seed/apply.ts";
import { isEnvFile } from "../seed/env-files.ts";
import { INCLUDE_FILE, readManifest } from "../seed/manifest.ts";
import { copiedFiles, type SeedPlan } from "../seed/plan.ts";
import { selectFiles } from "../seed/select.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

const LARGEST_DIGEST = 16 * 2 ** 20;

/** Env files, seeds, what a seed pattern matches, and what stands in a link's place. None is in a regenerable folder. */
export function settingsIn({ config }: Context, tree: Tree, { precious }: Inventory, plan: SeedPlan) {
  const files = precious.filter((path) => rawEntryAt(tree.path, path)?.isDirectory() === false);
  if (files.length === 0) return [];
  const lines = readManifest(plan.source, INCLUDE_FILE, silent);
  const { files: matched } = selectFiles(lines, config.agents.worktree["include-syntax"], {
    source: tree.path,
    untracked: files.map(toText),
    skipped: new Set(),
    isRegenerable: () => false,
  });
  const given = readSeeds(tree);
  const seeded = new Set([...copiedFiles(given), ...given.links]);
  const isSetting = (path: string) =>
    isEnvFile(path) ||
    matched.has(path) ||
    seeded.has(path) ||
    ancestorsOf(path).some((up) => given.links.includes(up));
  return files.filter((path) => isSetting(toText(path)));
}

/** The settings that a new tree would not have, less those that a preparation which still holds has `made`. */
export function leftoverSettings(
  context: Context,
  { tree, inventory }: { tree: Tree; inventory: Inventory },
  plan: SeedPlan,
  made: string[],
): RawPath[] {
  const [copies, kept] = [new Set(copiedFiles(plan)), new Set(made)];
  const isFresh = (path: string) =>
    plan.links.includes(path)
      ? linkTarget(join(tree.path, path)) === join(plan.source, path)
      : copies.has(path) && sameAsSource(plan, tree, path);
  const settings = settingsIn(context, tree, inventory, plan);
  return settings.filter((path) => !kept.has(toText(path)) && !isFresh(toText(path)));
}

/** A confined job may write to the folder behind each recorded link, so one that has gone must not stay on record. */
export function forgetRemovedLinks(tree: Tree): void {
  const seeds = readSeeds(tree);
  const links = seeds.links.filter((path) => entryAt(join(tree.path, path)));
  if (links.length < seeds.links.length) seedsFormat.write(join(tree.adminDir, SEEDS_FILE), { ...seeds, links });
}

/** Changes whenever the file does. Null if there is none. */
export function digestOf(file: string): string | null {
  const entry = entryAt(file);
  if (!entry) return null;
  const byTime = `changed at ${entry.ctimeMs}`;
  if (!entry.isFile() || entry.size > LARGEST_DIGEST) return byTime;
  try {
    return createHash("sha256").update(readFileSync(file)).digest("hex");
  } catch {
    return byTime;
  }
}

function linkTarget(path: string): string | undefined {
  return entryAt(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
}

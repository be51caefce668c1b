// The ignored files that tell a job where to connect and with which keys. Unlike build output, they never pass to the next.
import { readlinkSync } from "node:fs";
import { join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { ancestorsOf, rawEntryAt, type RawPath, toText } from "../../git/raw-paths.ts";
import type { Inventory } from "../gate/inventory.ts";
import { readSeeds, sameAsSource, SEEDS_FILE, seedsFormat } from "../seed/apply.ts";
import { isEnvFile } from "../seed/env-files.ts";
import { copiedFiles, includePatterns, type SeedPlan } from "../seed/plan.ts";
import { selectFiles } from "../seed/select.ts";
import type { Context } from "../tree/context.ts";
import type { Tree } from "../tree/trees.ts";

/** Env files, seeds, what a seed pattern matches, and what stands in a link's place. None is in a regenerable folder. */
export async function settingsIn({ repo, config }: Context, tree: Tree, { precious }: Inventory, plan: SeedPlan) {
  const files = precious.filter((path) => rawEntryAt(tree.path, path)?.isDirectory() === false);
  if (files.length === 0) return [];
  const lines = await includePatterns({ repo, reporter: silent }, plan.source, tree.marker.include);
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
export async function leftoverSettings(
  context: Context,
  { tree, inventory }: { tree: Tree; inventory: Inventory },
  plan: SeedPlan,
  made: string[],
): Promise<RawPath[]> {
  const [copies, kept] = [new Set(copiedFiles(plan)), new Set(made)];
  const isFresh = (path: string) =>
    plan.links.includes(path)
      ? linkTarget(join(tree.path, path)) === join(plan.source, path)
      : copies.has(path) && sameAsSource(plan, tree, path);
  const settings = await settingsIn(context, tree, inventory, plan);
  return settings.filter((path) => !kept.has(toText(path)) && !isFresh(toText(path)));
}

/** A confined job may write to the folder behind each recorded link, so one that has gone must not stay on record. */
export function forgetRemovedLinks(tree: Tree): void {
  const seeds = readSeeds(tree);
  const links = seeds.links.filter((path) => entryAt(join(tree.path, path)));
  if (links.length < seeds.links.length) seedsFormat.write(join(tree.adminDir, SEEDS_FILE), { ...seeds, links });
}

function linkTarget(path: string): string | undefined {
  return entryAt(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;
}

import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { RimzError } from "../base/errors.ts";
import { deleteFile, entryAt } from "../base/files.ts";
import { holdingInterrupts } from "../base/interrupts.ts";
import { silent } from "../base/reporter.ts";
import { ancestorsOf } from "../git/raw-paths.ts";
import { inspectIsolation } from "./gate/isolation.ts";
import { incomplete, refusal } from "./gate/reasons.ts";
import { withTreeLock } from "./remove/tree-lock.ts";
import { applySeeds, readSeeds, sameAsSource } from "./seed/apply.ts";
import { digestOf } from "./seed/digest.ts";
import { confinedPath } from "./seed/manifest.ts";
import { copiedFiles, planSeeds, type SeedPlan } from "./seed/plan.ts";
import type { Context } from "./tree/context.ts";
import { isStrangers } from "./tree/marker.ts";
import { requireIntact, reread, type Tree } from "./tree/trees.ts";

export interface Reseeding {
  added: string[];
  updated: string[];
  /** These differ from the main checkout's, and are not as rimz copied them, or have nothing to take their place. */
  kept: string[];
}

/** Brings the seeds that are new or have changed. It replaces only a copy that is still as rimz made it. */
export function reseedTree(context: Context, found: Tree): Promise<Reseeding> {
  return withTreeLock(context, found.name, async () => {
    const tree = reread(found);
    requireIntact(tree);
    if (tree.marker.phase !== "ready") throw refusal(tree.name, incomplete(tree), "it was not reseeded");
    if (isStrangers(tree.marker)) {
      const hint = `read it, then launch there with \`rimz agents LAYOUT -w ${tree.name} --trust-pr\``;
      throw new RimzError("NEEDS_CONFIRMATION", `${tree.name} is a stranger's pull request, and gets no seeds`, hint);
    }
    const plan = await planFor(context, tree);
    const { digests = {} } = readSeeds(tree);
    const tracked = new Set(await tree.git.fields(["ls-files", "-z"]));
    const entry = (path: string) => entryAt(join(tree.path, path));
    const isUntouched = (path: string) =>
      !tracked.has(path) &&
      ancestorsOf(path).every((folder) => entry(folder)?.isDirectory()) &&
      digests[path] === digestOf(join(tree.path, path));

    const absent = absentFrom(tree, plan);
    const differing = copiedFiles(plan).filter((path) => entry(path) && !sameAsSource(plan, tree, path));
    const outdated = new Set(differing.filter((path) => isUntouched(path) && canBeCopied(plan, path)));
    await holdingInterrupts(async () => {
      for (const path of outdated) deleteFile(join(tree.path, path));
      await applySeeds(context, tree, plan);
    });
    return {
      added: absent.filter(entry),
      updated: [...outdated].filter(entry),
      kept: differing.filter((path) => !outdated.has(path)),
    };
  });
}

/** The seeds that `reseedTree` would add. */
export async function missingSeeds(context: Context, tree: Tree): Promise<string[]> {
  return absentFrom(tree, await planSeeds({ ...context, reporter: silent }, tree.marker));
}

function absentFrom(tree: Tree, { copies, links }: SeedPlan): string[] {
  return [...copies, ...links].filter((path) => !entryAt(join(tree.path, path)));
}

function canBeCopied({ source }: SeedPlan, path: string): boolean {
  try {
    accessSync(confinedPath(source, path) ?? "", constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A confined program could swap a folder for a link at the right moment, and have a seed written outside the tree. */
async function planFor(context: Context, tree: Tree): Promise<SeedPlan> {
  const plan = await planSeeds(context, tree.marker);
  if (!inspectIsolation(tree).running) return plan;
  const isAtTop = (path: string) => !path.includes("/");
  if (![...plan.copies, ...plan.links].every(isAtTop))
    context.reporter.warn(`seeds inside folders are left as they are while a confined program runs in ${tree.name}`);
  return { source: plan.source, copies: plan.copies.filter(isAtTop), links: plan.links.filter(isAtTop) };
}

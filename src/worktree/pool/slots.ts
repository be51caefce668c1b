// A slot is a marked, detached tree that is reset between uses instead of removed, so its build output stays warm.
import { realpathSync } from "node:fs";
import { RimzError, suggest } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import type { Repository } from "../../git/repository.ts";
import { type IsolationChoice, labelIsolation, readIsolation } from "../../sandbox/choice.ts";
import type { Assessment } from "../gate/assess.ts";
import type { Keep } from "../gate/reasons.ts";
import { type ListedTree, listTrees, readable, type Tree } from "../tree/trees.ts";

export type SlotStatus = "available" | "leased" | "in-use" | "kept";

const SLOT_NAME = /^pool-\d+$/;

export const slotName = (number: number) => `pool-${number}`;

/** In the order of their numbers. A slot whose marker cannot be read is known by its name. */
export function listSlots(repo: Repository): ListedTree[] {
  const slots = listTrees(repo).filter(({ name, marker }) => marker?.pool ?? SLOT_NAME.test(name));
  return slots.sort((a, b) => a.name.length - b.name.length);
}

/** Finds a slot by its path, its name or its number. */
export function findSlot(repo: Repository, ref: string): Tree {
  const slots = listSlots(repo);
  const path = entryAt(ref) && realpathSync(ref);
  const slot = slots.find((slot) => [ref, `pool-${ref}`].includes(slot.name) || slot.path === (path ?? ref));
  if (slot) return readable(slot);
  throw new RimzError(
    "NOT_FOUND",
    `\`${ref}\` is not a slot of this repository's pool`,
    suggest(ref, slots, "`rimz pool status` lists the slots"),
  );
}

/** What a confined job left in a slot is run only by a job that is confined in the same way. */
export function suits({ adminDir }: ListedTree, { isolation }: { isolation?: IsolationChoice }): boolean {
  try {
    const recorded = readIsolation(adminDir);
    return (
      !recorded || recorded.mode === "host" || labelIsolation(recorded) === (isolation && labelIsolation(isolation))
    );
  } catch {
    return false;
  }
}

export function poolFull(slots: ListedTree[]): RimzError {
  const hint = "`rimz pool status` shows what holds them; return one, or raise pool.max-trees";
  return new RimzError("POOL_FULL", `all ${slots.length} slots of the pool are taken`, hint);
}

/**
 * What keeps a slot from being reset. Commits that it was only given, by a base that has since been amended or deleted,
 * are nobody's work in it, and would otherwise keep it for ever. The reset saves them.
 */
export function slotKeeps({ tree, report, landingKeeps }: Assessment): Keep[] {
  return report.keeps.filter((keep) => report.head !== tree.marker?.base_ref || !landingKeeps.includes(keep));
}

export function statusOf(assessment: Assessment): SlotStatus {
  const keepReasons = slotKeeps(assessment).map(({ reason }) => reason);
  if (keepReasons.includes("leased")) return "leased";
  if (keepReasons.includes("in-use")) return "in-use";
  return keepReasons.length > 0 ? "kept" : "available";
}

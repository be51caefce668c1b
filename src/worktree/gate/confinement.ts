// A confined agent commits into a private repository, so its work is brought out before the tree is judged.
import { toRimzError } from "../../base/errors.ts";
import { type IsolationChoice, readIsolation } from "../../sandbox/choice.ts";
import { hasBeenConfined, type TreeSite } from "../../sandbox/site.ts";
import type { Context } from "../context.ts";
import type { ListedTree } from "../trees.ts";
import { type Keep, unknown } from "./reasons.ts";

export interface Confinement {
  isolation: IsolationChoice | null;
  running: boolean;
  /** Whether the tree's inner repositories may still be as the confined agent left them. */
  distrustNested: boolean;
  keeps: Keep[];
}

export function siteOf({ repo }: Context, { name, path, adminDir }: Omit<TreeSite, "commonDir">): TreeSite {
  return { name, path, adminDir, commonDir: repo.commonDir };
}

/** `stop` first ends the programs that are confined in the tree. */
export async function collectConfinedWork(
  context: Context,
  tree: ListedTree,
  { stop = false } = {},
): Promise<Confinement> {
  const confinement: Confinement = { isolation: null, running: false, distrustNested: false, keeps: [] };
  try {
    confinement.isolation = readIsolation(tree.adminDir) ?? null;
  } catch (error) {
    const { message, hint } = toRimzError(error);
    confinement.keeps.push(...unknown(`cannot be judged: ${message}`, hint));
  }
  if (!hasBeenConfined(tree.adminDir)) return confinement;

  const { collectWork } = await import("../../sandbox/collect.ts");
  const { running, operation, problem } = await collectWork(siteOf(context, tree), { stop });
  if (problem) confinement.keeps.push(...unknown(`cannot be judged: ${problem}`, "fix that, and try again"));
  if (operation) {
    const fix = `finish it in a shell there: \`rimz agents term -w ${tree.name}\``;
    confinement.keeps.push({ reason: "operation", detail: "is in the middle of a git operation in isolation", fix });
  }
  return { ...confinement, running, distrustNested: running || problem !== undefined };
}

// What is left of work that has not wholly landed.
import { toText } from "../../../git/raw-paths.ts";
import { diverge, type Divergence } from "./divergence.ts";
import type { Objects } from "./objects.ts";
import { claimUpTo, type Footing, proveContent } from "./prove.ts";
import { findWitness, mergeClaim } from "./witness.ts";

/** The paths in which the target lacks some of the work. What landed earlier is left out, even if edited since. */
export async function missingPaths(objects: Objects, divergence: Divergence, landedPart?: Footing): Promise<string[]> {
  const { head, tip } = divergence;
  const finding = await proveContent(objects, divergence);
  if (finding.outcome === "witnessed") return [];
  if (finding.outcome === "unrelated") {
    return (await objects.changes(tip, head)).filter(({ after }) => after).map(({ path }) => toText(path));
  }
  const rest = landedPart && (await claimUpTo(objects, divergence, head, landedPart));
  for (const claim of rest ? [rest, finding.claim] : [finding.claim]) {
    const { tree, conflicts } = await mergeClaim(objects, divergence, claim, tip);
    const changes = await objects.changes(tip, await objects.graft(tree));
    const paths = new Set([...conflicts, ...changes.map(({ path }) => path)]);
    if (paths.size > 0) return [...paths].sort().map(toText);
  }
  return [];
}

/** The newest commit before HEAD up to which the branch has landed. */
export async function findLandedPart(
  objects: Objects,
  divergence: Divergence,
  landedAs: (commit: string) => Promise<string | undefined>,
): Promise<Footing | undefined> {
  for (const { id } of divergence.own.slice(0, -1).reverse()) {
    const landedAt = await landedAs(id);
    if (landedAt) return { commit: id, landedAt };
    const claim = await claimUpTo(objects, divergence, id);
    const witness = claim && (await findWitness(objects, divergence, claim));
    if (!witness || witness === claim.notBefore[0]) continue;
    const finding = await proveContent(objects, await diverge(objects, id, divergence.tip));
    if (finding.outcome === "witnessed") return { commit: id, landedAt: finding.commit };
  }
  return undefined;
}

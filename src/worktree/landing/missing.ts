import type { Claim } from "./candidates.ts";
import type { Divergence } from "./divergence.ts";
import { displayPath, type Objects } from "./objects.ts";
import { claimUpTo, proveContent } from "./proof.ts";
import { findWitness, mergeClaim } from "./witness.ts";

/** The paths in which the target lacks some of the work. What landed earlier is left out, even if edited since. */
export async function missingPaths(objects: Objects, divergence: Divergence): Promise<string[]> {
  const { head, tip } = divergence;
  const finding = await proveContent(objects, divergence);
  if (finding.outcome === "witnessed") return [];
  if (finding.outcome === "unrelated") {
    return (await objects.changes(tip, head)).filter(({ after }) => after).map(({ path }) => displayPath(path));
  }
  const rest = await claimAfterLanded(objects, divergence);
  for (const claim of rest ? [rest, finding.claim] : [finding.claim]) {
    const { tree, conflicts } = await mergeClaim(objects, divergence, claim, tip);
    const changes = await objects.changes(tip, await objects.graft(tree));
    const paths = new Set([...conflicts, ...changes.map(({ path }) => path)]);
    if (paths.size > 0) return [...paths].sort().map(displayPath);
  }
  return [];
}

/** The work since the newest commit of the branch that has landed. */
async function claimAfterLanded(objects: Objects, divergence: Divergence): Promise<Claim | undefined> {
  for (const { id } of divergence.own.slice(0, -1).reverse()) {
    const claim = await claimUpTo(objects, divergence, id);
    const landedAt = claim && (await findWitness(objects, divergence, claim));
    if (landedAt) return claimUpTo(objects, divergence, divergence.head, { commit: id, landedAt });
  }
  return undefined;
}

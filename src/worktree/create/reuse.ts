// A launch that is repeated word for word goes back to its tree. One that asks for other work must not.
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { RimzError } from "../../base/errors.ts";
import { silent } from "../../base/reporter.ts";
import { currentBranch } from "../../git/queries.ts";
import { readRemotes, splitRemote } from "../../git/remotes.ts";
import { resolveBase } from "../register/base.ts";
import type { TreeRequest } from "../register/plan.ts";
import { INCLUDE_FLAG } from "../seed/manifest.ts";
import type { Context } from "../tree/context.ts";
import { requireIntact, type Tree } from "../tree/trees.ts";

type Found = { tree: Tree } | { path: string; branch: string | null };

/** Throws NAME_TAKEN unless the tree that is there has the branch, base and seeds that the request names. */
export async function requireAsRequested(context: Context, found: Found, request: TreeRequest): Promise<void> {
  const { base, branch, checkout, carry, include } = request;
  const tree = "tree" in found ? found.tree : undefined;
  if (carry) context.reporter.warn("the tree is there already, so --carry copies nothing");
  if ((base ?? branch ?? checkout ?? include) === undefined) return;
  if (tree) requireIntact(tree);
  const own = tree?.marker.branch;
  // HEAD is detached during a rebase of the tree's own branch.
  const current = "tree" in found ? ((await currentBranch(found.tree)) ?? own) : found.branch;
  const refuse = (flag: string, fact: string) =>
    new RimzError(
      "NAME_TAKEN",
      `tree \`${"tree" in found ? found.tree.name : basename(found.path)}\` already exists, and ${fact}`,
      `leave out ${flag} to enter it as it is, or choose another name`,
    );

  if (include && !isDeepStrictEqual(include, tree?.marker.include))
    throw refuse(INCLUDE_FLAG, "was seeded by another list");
  const onOther = (wanted: string) => `is on ${current ? `\`${current}\`` : "no branch"}, not \`${wanted}\``;
  if (checkout !== undefined && checkout !== current) {
    const { branch } = splitRemote(await readRemotes(context.repo), checkout);
    if (branch !== current) throw refuse("--checkout", onOther(checkout));
  }
  if (branch !== undefined && branch !== current && branch !== own) throw refuse("--branch", onOther(branch));
  if (base === undefined || base === tree?.marker.base_branch) return;
  if (!tree) throw refuse("--base", "rimz did not make it");

  const { base_full_ref: ref, base_branch: label, base_ref: commit } = tree.marker;
  const wanted = await resolveBase({ ...context, reporter: silent }, { base, noFetch: true, trustPr: true });
  if (wanted.commit !== commit && (wanted.ref === null || wanted.ref !== ref))
    throw refuse("--base", `was made from ${label ?? commit.slice(0, 7)}, not ${wanted.label}`);
}

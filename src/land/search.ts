// Finds the trees that pass together. All are checked at once. After a failure the first prefix that fails is looked for
// by halves, its last tree is left out, and the rest go on top of the prefix that passed.
import type { Context } from "../worktree/tree/context.ts";
import { buildChain, type Link } from "./build/chain.ts";
import type { CheckResult } from "./check/run.ts";
import type { Destination } from "./destination.ts";
import { blameless, conflicted, failed, type Left, orphaned } from "./outcome.ts";
import type { Route } from "./route.ts";

export interface Search {
  destination: Destination;
  squash: boolean;
  sign: boolean;
  /** Left out, everything passes. */
  check: ((links: Link[], again?: boolean) => Promise<CheckResult>) | undefined;
}

/** The last of `links` has passed the check. */
export async function findPassing(
  context: Context,
  routes: Route[],
  search: Search,
): Promise<{ links: Link[]; left: Left[] }> {
  const { destination, check, ...manner } = search;
  const passing: Link[] = [];
  const blamed: Left[] = [];
  for (let rest = routes; ;) {
    const { links, clashes, orphans } = await buildChain(context, rest, {
      ...manner,
      tip: destination.commit,
      below: passing,
    });
    const checkFirst = (count: number, again?: boolean) => check?.([...passing, ...links.slice(0, count)], again);
    let failure = links.length > 0 ? await checkFirst(links.length) : undefined;
    if (!failure || failure.passed) {
      const left = [...blamed, ...clashes.map((clash) => conflicted(clash, destination)), ...orphans.map(orphaned)];
      return { links: [...passing, ...links], left };
    }

    let [good, bad] = [0, links.length];
    while (bad - good > 1) {
      const middle = (good + bad) >> 1;
      const result = await checkFirst(middle);
      if (!result || result.passed) good = middle;
      else [bad, failure] = [middle, result];
    }
    // The destination is taken to pass until its first tree is the suspect.
    // A failure that may be the machine's is the tree's only if the rest still passes.
    const isAlone = passing.length + good === 0;
    const without =
      (isAlone && blamed.length === 0) || !failure.lasts ? await checkFirst(good, !failure.lasts) : undefined;
    if (without && !without.passed) return { links: [], left: blameless(routes, destination, without, isAlone) };

    const culprit = links[good]!.route;
    passing.push(...links.slice(0, good));
    const before = passing.map(({ route }) => route.tree.name);
    blamed.push(failed(context, culprit, destination, failure, before));
    // A tree that clashed may have clashed with the culprit, so it gets another try.
    rest = rest.filter((route) => route !== culprit && !passing.some((link) => link.route === route));
  }
}

// What a branch would become: the trees' commits, one tree on top of the other. It moves no ref.
import type { Repository } from "../../git/repository.ts";
import { holdsForeignCode } from "../../git/trust.ts";
import type { Context } from "../../worktree/tree/context.ts";
import type { Route } from "../route.ts";
import { type Conflict, rebaseAside } from "./rebase.ts";

/** A tree, and the commit at which the chain holds it and all before it. */
export interface Link {
  route: Route;
  commit: string;
}

export interface Clash extends Conflict {
  route: Route;
  /** The trees before it in the chain that changed those paths. With none, it is the destination's doing. */
  opponents: string[];
}

export interface Chain {
  links: Link[];
  clashes: Clash[];
  /** Those that are stacked on a tree which the chain lacks. */
  orphans: Route[];
}

/** The routes go on top of the links `below`, which the result leaves out. */
export async function buildChain(
  { repo, reporter }: Context,
  routes: Route[],
  { tip, below = [], squash = false, sign = false }: { tip: string; below?: Link[]; squash?: boolean; sign?: boolean },
): Promise<Chain> {
  const chain: Chain = { links: [], clashes: [], orphans: [] };
  for (const route of routes) {
    const { tree, head, landedUpTo, parent, proof } = route;
    const before = [...below, ...chain.links];
    const onto = before.at(-1)?.commit ?? tip;
    if (parent && !before.some((link) => link.route === parent)) {
      chain.orphans.push(route);
      continue;
    }
    reporter.step(`rebasing ${tree.name}`);
    const isOntoForeign = before.some((link) => holdsForeignCode(link.route.tree.adminDir));
    const rebase = {
      tree,
      head,
      onto,
      landedUpTo,
      sign,
      isOntoForeign,
      history: squash ? "squashed" : "linear",
    } as const;
    const rebased = proof ? { commit: onto } : await rebaseAside(repo, rebase);
    if ("commit" in rebased) chain.links.push({ route, commit: rebased.commit });
    else chain.clashes.push({ ...rebased, route, opponents: await whoChanged(repo, tip, before, rebased.paths) });
  }
  return chain;
}

async function whoChanged({ git }: Repository, tip: string, links: Link[], paths: string[]): Promise<string[]> {
  const names = links.map(async ({ route, commit }, index) => {
    const changed = await git.fields(["diff-tree", "-r", "-z", "--name-only", links[index - 1]?.commit ?? tip, commit]);
    return changed.some((path) => paths.includes(path)) ? route.tree.name : [];
  });
  return (await Promise.all(names)).flat();
}

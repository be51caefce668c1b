// Where each tree's work would go, and how much of it is there already. It only reads.
import { RimzError, toRimzError } from "../base/errors.ts";
import { shellLine, someOf } from "../base/text.ts";
import { type Branch, isLocal, projectTrunkOf, trunkOf } from "../git/branches.ts";
import { isAncestor, mergeBase, shortRef } from "../git/queries.ts";
import type { Repository } from "../git/repository.ts";
import { openSeedFinder, type SeedOrigin } from "../worktree/commit/seed-finder.ts";
import { type AssessOptions, assessTree, assessTrees } from "../worktree/gate/assess.ts";
import { type KeepReason, refusal } from "../worktree/gate/reasons.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import { openJudge, type Proof } from "../worktree/proof/judge.ts";
import type { Work } from "../worktree/proof/targets.ts";
import type { Context } from "../worktree/tree/context.ts";
import { listTrees, requireIntact, type Tree } from "../worktree/tree/trees.ts";
import { type Destination, findDestination } from "./destination.ts";

export interface Route {
  tree: Tree;
  report: TreeReport;
  head: string;
  /** The branch that its work is measured against. For a stacked tree, that is its parent's. */
  target: Branch;
  /** The local branch for that target. */
  destination: Destination & Branch;
  /** The unlanded tree that it is stacked on. */
  parent: Route | undefined;
  /** Present if nothing is left to land. */
  proof: Proof | undefined;
  /** The commits up to this one are the parent's, or have landed under other ids. */
  landedUpTo: string | undefined;
  /** The newest commit of the remote's branch that it is built on, if the local branch lacks that. */
  pulled?: string | undefined;
}

/** A tree that cannot go anywhere as it stands. */
export interface Blocked {
  tree: Tree;
  error: RimzError;
}

/** In the order given, but each tree after the one that it is stacked on. */
export async function findRoutes(
  context: Context,
  trees: Tree[],
  options?: AssessOptions,
): Promise<(Route | Blocked)[]> {
  const { repo } = context;
  const assessments = await assessTrees(context, trees, { mayFetch: true, ...options });
  using judge = await openJudge(repo, { mayFetch: options?.mayFetch ?? true });
  const { branches } = judge;
  const known = new Map<string, Promise<Route>>();

  function routeOf(tree: Tree, children: Tree[] = []): Promise<Route> {
    if (!known.has(tree.name)) known.set(tree.name, trace(tree, children));
    return known.get(tree.name)!;
  }

  async function trace(tree: Tree, children: Tree[]): Promise<Route> {
    requireIntact(tree);
    const { report, work } = assessments.find((one) => one.tree === tree) ?? (await assessTree(context, tree, options));
    if (!work) throw refusal(tree.name, report.keeps, "");
    const [target] = await judge.targets(work);
    const final = [target?.ref, target?.upstream, projectTrunkOf(branches)?.ref];
    const isProven = final.some((ref) => ref && shortRef(ref) === report.proof?.target);
    const destination = findDestination(repo, branches, report, target);
    const proof = (isProven && report.proof) || (await judge.landingOn(work, destination));

    const isOnTrunk = destination.name === trunkOf(branches)?.name;
    const below = isOnTrunk ? undefined : listTrees(repo).find(({ path }) => path === destination.checkout);
    const isCircle = [tree, ...children].some(({ name }) => name === below?.name);
    const parent = below?.marker && !isCircle ? await routeOf(below, [tree, ...children]) : undefined;
    const route = { tree, report, head: work.head, target: target ?? destination, destination, proof };
    const landedUpTo = proof ? undefined : (await judge.landedPart(work, destination))?.commit;
    if (parent && !parent.proof)
      return { ...route, parent, landedUpTo: await inheritedUpTo(repo, work, parent.head, landedUpTo) };
    const remote = isLocal(route.target.ref) ? branches.get(destination.upstream ?? "") : route.target;
    const pulled = remote && !proof ? await pulledUpTo(repo, work, remote, destination, landedUpTo) : undefined;
    return { ...route, parent: undefined, landedUpTo, pulled };
  }

  const found: (Route | Blocked)[] = [];
  // One at a time, since two trees that are stacked on each other would wait for each other.
  for (const tree of trees)
    found.push(await routeOf(tree).catch((error: unknown) => ({ tree, error: toRimzError(error) })));
  return [
    ...new Set(
      found.flatMap((one): (Route | Blocked)[] =>
        "error" in one ? [one] : stackOf(one).filter((route) => found.includes(route)),
      ),
    ),
  ];
}

/** The trees that it is stacked on, from the bottom, and then itself. */
export function stackOf(route: Route): Route[] {
  return route.parent ? [...stackOf(route.parent), route] : [route];
}

/** Where a stack ends up. */
export function finalDestination(route: Route): Route["destination"] {
  return (stackOf(route)[0] ?? route).destination;
}

/** What the trees go on top of. That is past the destination if they hold a remote's commits, which must keep their ids. */
export async function startOf(repo: Repository, routes: Route[], { commit }: Destination): Promise<string> {
  let start = commit;
  for (const { pulled } of routes) if (pulled && (await isAncestor(repo, start, pulled))) start = pulled;
  return start;
}

async function pulledUpTo(repo: Repository, { head }: Work, remote: Branch, local: Branch, landedUpTo = local.commit) {
  const fork = remote.commit === local.commit ? undefined : await mergeBase(repo, head, remote.commit);
  const lacked = fork && (await repo.git.text(["rev-list", "-1", fork, "--not", local.commit, landedUpTo, "--"]));
  return lacked || undefined;
}

/** The refusal if the gate has found one of these, which make a tree's commits or files unfit to be moved. */
export function refuseFor(
  { tree, report }: Pick<Route, "tree" | "report">,
  reasons: KeepReason[],
  outcome = "",
): RimzError | undefined {
  const blockers = report.keeps.filter(({ reason }) => reasons.includes(reason));
  if (blockers.length === 0) return undefined;
  const { code, message, hint } = refusal(tree.name, blockers, outcome);
  return new RimzError(blockers.every(({ reason }) => reason === "dirty") ? "DIRTY" : code, message, hint);
}

/** Throws if the commits that would land hold a seed, even one that a later commit deletes. */
export async function requireNoSeeds(
  context: Context,
  { tree, head, destination, landedUpTo }: Route,
  origin?: SeedOrigin,
): Promise<void> {
  // With a merge commit above them, the commits that have landed under other ids are rebased once more.
  const hasMerges = landedUpTo && (await context.repo.git.text(["rev-list", "--merges", "-1", head, `^${landedUpTo}`]));
  const finder = await openSeedFinder(context, tree, destination.commit, [], origin);
  const seeds = await finder.inHistory(head, hasMerges ? undefined : landedUpTo);
  if (seeds.length === 0) return;
  const rebase = shellLine(["git", "-C", tree.path, "rebase", "-i", destination.name]);
  throw new RimzError(
    "TREE_KEPT",
    `tree \`${tree.name}\` has commits that hold seeded files (${someOf(seeds)})`,
    `take them out with \`${rebase}\`; to start tracking them, commit them in the main checkout first`,
  );
}

/**
 * The last commit that a stacked tree has from its parent. A rebase or an amend there keeps each commit's author, date
 * and subject. A commit with no such twin was dropped by the parent, and is now the stacked tree's to keep.
 */
async function inheritedUpTo(repo: Repository, work: Work, parent: string, proven: string | undefined) {
  const fork = await mergeBase(repo, work.head, parent);
  const only = async (tip: string, other: string) =>
    repo.git.fields(["log", "-z", "--no-show-signature", "--format=%at %ae %s", tip, `^${other}`, "--"]);
  if (proven || !(await isAncestor(repo, work.baseCommit, work.head))) return proven ?? fork;
  const [inherited, twins] = await Promise.all([only(work.baseCommit, parent), only(parent, work.baseCommit)]);
  return inherited.length > 0 && inherited.every((commit) => twins.includes(commit)) ? work.baseCommit : fork;
}

/** What `--all` chooses from, oldest first. A pull request, a slot or a swarm's candidate has to be named. */
export function ordinaryTrees(repo: Repository): Tree[] {
  return listTrees(repo)
    .flatMap((tree) => (tree.marker ? tree : []))
    .filter(({ name, marker }) => !marker.untrusted && !marker.pool && !/^swarm-[0-9a-f]{7}-c\d+$/.test(name))
    .sort((a, b) => a.marker.created_at.localeCompare(b.marker.created_at));
}

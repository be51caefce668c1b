// `rimz land`, top to bottom: plan, ask, find the trees that pass, move the destination, then reclaim or hand back.
// Only the move changes a branch, in one step, and to a commit that has passed.
import { hasCode, messageOf, RimzError, toRimzError } from "../base/errors.ts";
import { throwIfInterrupted } from "../base/interrupts.ts";
import { withLock } from "../base/lock.ts";
import { someOf } from "../base/text.ts";
import { readBranches } from "../git/branches.ts";
import { announce } from "../room/client.ts";
import { saveAndThin } from "../worktree/checkpoints/take.ts";
import { commitWork } from "../worktree/commit/commit-work.ts";
import { awaitMerges, withMergeLock } from "../worktree/fast-forward/journal.ts";
import { recordLanding } from "../worktree/proof/landings.ts";
import { withTreeLock } from "../worktree/remove/tree-lock.ts";
import { raiseSignal } from "../worktree/signals.ts";
import type { Context } from "../worktree/tree/context.ts";
import { reread } from "../worktree/tree/trees.ts";
import { afterLanding, type AfterOptions } from "./afterwards.ts";
import type { Link } from "./build/chain.ts";
import { signsCommits } from "./build/commit.ts";
import { withCheckCommand } from "./check/command.ts";
import { recordLatest } from "./check/results.ts";
import { checkCommit, type CheckResult, landLockPath } from "./check/run.ts";
import { advance, type Destination, destinationAt, requireMovable } from "./destination.ts";
import { type Left, outcomeOf, skipped, type TreeOutcome } from "./outcome.ts";
import { type Choice, type LandingPlan, planLanding } from "./plan.ts";
import { findUpstream, push, type Upstream } from "./push.ts";
import { type Route, startOf } from "./route.ts";
import { findPassing } from "./search.ts";

export interface LandOptions extends Choice, AfterOptions {
  squash?: boolean | undefined;
  push?: boolean | undefined;
  noCheck?: boolean | undefined;
  /** Takes no check's result from an earlier run. */
  again?: boolean | undefined;
  dryRun?: boolean | undefined;
  /** Is shown what would land if every check passed, and answers whether to go on. */
  confirm?: ((preview: LandResult) => Promise<boolean>) | undefined;
}

export interface LandResult {
  dryRun: boolean;
  destination: string | null;
  from: string | null;
  to: string | null;
  /** The remote that took it, or on a dry run would. */
  pushedTo: string | null;
  /** The command. Null if there is to be no check. */
  check: string | null;
  checkRuns: number;
  trees: (TreeOutcome & { commits: number })[];
}

type Attempt = Omit<LandResult, "trees" | "checkRuns" | "dryRun"> & { outcomes: Left[]; plan: LandingPlan };

/** How often a destination may move under a landing before that gives up. */
const ATTEMPTS = 5;

/** Undefined if the user declines. */
export async function land(given: Context, options: LandOptions): Promise<LandResult | undefined> {
  const { noCheck, dryRun, confirm } = options;
  const context = noCheck ? given : await withCheckCommand(given, { orElse: "; or pass --no-check", mayAsk: !dryRun });
  const { repo, reporter } = context;
  let choice: Choice = options;
  let agreed: LandResult | undefined;
  if (dryRun || confirm) {
    const preview = await attemptLanding(context, await planLanding(context, choice), { ...options, dryRun: true });
    agreed = preview && (await landingOf(context, preview, true, 0));
    if (dryRun || !preview || !agreed || preview.plan.routes.length === 0)
      return agreed && { ...agreed, dryRun: Boolean(dryRun) };
    // With nothing that could land, going on only hands the conflicts back.
    const changesNothing = !options.commit && !agreed.trees.some(({ outcome }) => outcome === "landed");
    if (changesNothing && !options.handBack) return { ...agreed, dryRun: false };
    if (!(await confirm?.(agreed))) return undefined;
    choice = {
      ...choice,
      trees: preview.plan.order.flatMap((name) => preview.outcomes.find((one) => one.name === name)?.tree ?? []),
    };
  }

  const onWait = () => reporter.step("waiting for another landing");
  return withLock(landLockPath(repo), { what: "landing", waitMs: Infinity, onWait }, async () => {
    await awaitMerges(context);
    let checkRuns = 0;
    const countRun = () => checkRuns++;
    if (options.commit) await commitAll(context, choice);
    for (let count = 1; count <= ATTEMPTS; count++) {
      const plan = await planLanding(context, { ...choice, commit: false });
      if (agreed && plan.destination && plan.destination.name !== agreed.destination)
        throw new RimzError("NEEDS_CONFIRMATION", "the target has changed since you agreed", "land again");
      const attempt = await attemptLanding(context, plan, options, countRun);
      if (!attempt) continue;
      await tellOf(context, attempt);
      await afterLanding(context, attempt.outcomes, plan.routes, options);
      return await landingOf(context, attempt, false, checkRuns);
    }
    throw new RimzError(
      "MERGE_CONFLICT",
      `the target moved during each of ${ATTEMPTS} tries; nothing has landed`,
      "land again",
    );
  });
}

/** Undefined if the destination, or the remote's branch, moved meanwhile. */
async function attemptLanding(
  context: Context,
  plan: LandingPlan,
  options: LandOptions,
  countRun?: () => void,
): Promise<Attempt | undefined> {
  const { repo } = context;
  const { destination, routes } = plan;
  const { dryRun, squash = false } = options;
  const from = destination?.commit ?? null;
  const unmoved = {
    plan,
    destination: destination?.name ?? null,
    from,
    to: from,
    pushedTo: null,
    check: (!options.noCheck && context.config.check.command) || null,
  };
  if (!destination || routes.length === 0) return { ...unmoved, outcomes: plan.left };

  const upstream = options.push ? await findUpstream(context, destination, { fetch: !dryRun }) : undefined;
  const onto = { ...destination, commit: upstream?.tip ?? (await startOf(repo, routes, destination)) };
  // If nothing lands, the local branch stays behind, and a rebase onto it would not meet the trouble.
  if (upstream && upstream.tip !== from) onto.name = `${upstream.remote}/${upstream.branch}`;
  const isIdle = routes.every(({ proof }) => proof) && onto.commit === from && (!upstream || upstream.commit === from);
  async function check(links: Link[], isDoubted?: boolean): Promise<CheckResult> {
    const again = isDoubted || options.again;
    const trees = links.map(({ route }) => route.tree);
    const label = someOf(trees.map(({ name }) => name)) || `${onto.name} alone`;
    // The destination alone is checked as its first tree was, so that the two results can be compared.
    const request = { commit: links.at(-1)?.commit ?? onto.commit, trees: trees[0] ? trees : [routes[0]!.tree] };
    const result = await checkCommit(context, { ...request, destination: onto, label, again });
    if (!result.cached) countRun?.();
    return result;
  }
  const sign = !dryRun && (await signsCommits(repo.git));
  const search = { destination: onto, squash, sign, check: dryRun || options.noCheck || isIdle ? undefined : check };
  const { links, left } = await findPassing(context, routes, search);
  const to = links.at(-1)?.commit;
  const landed = links.map(({ route: { tree, report } }) => {
    const dirty = report.keeps.find(({ reason }) => reason === "dirty");
    return outcomeOf(tree, "landed", { reason: dirty ? `it ${dirty.detail}, which are committed first` : null });
  });
  const attempt = { ...unmoved, outcomes: [...landed, ...left, ...plan.left] };
  if (!dryRun) recordVerdicts(context, routes, left, to ?? destination.commit);
  if (!to || isIdle) return attempt;

  try {
    if (dryRun) await requireMovable(repo, destination, to);
    else if (!(await withMergeLock(context, () => move(context, destination, onto.commit, links, upstream))))
      return undefined;
    return { ...attempt, to: dryRun ? from : to, pushedTo: upstream?.remote ?? null };
  } catch (error) {
    if (!hasCode(error, "DIRTY", "FETCH_FAILED")) throw error;
    // A clash with a tree that has not landed after all is nothing to hand back.
    return { ...unmoved, outcomes: [...routes.map(({ tree }) => skipped(tree, toRimzError(error))), ...plan.left] };
  }
}

/** False, with nothing changed, if the destination is no longer where the links were built. */
async function move(
  context: Context,
  planned: Destination,
  onto: string,
  links: Link[],
  upstream: Upstream | undefined,
): Promise<boolean> {
  const { repo, reporter } = context;
  const branch = (await readBranches(repo)).get(planned.ref);
  if (branch?.commit !== planned.commit) return false;
  const destination = destinationAt(repo, branch);
  const to = links.at(-1)?.commit ?? branch.commit;
  await requireMovable(repo, destination, to);

  const trees = links.map(({ route: { tree, head, proof }, commit }) => ({
    name: tree.name,
    id: tree.marker.id,
    head,
    // It may have landed on the remote alone.
    commit: proof ? head : commit,
  }));
  recordLanding(repo, {
    destination: branch.ref,
    from: branch.commit,
    onto,
    to,
    pushed: upstream !== undefined,
    trees,
  });
  if (upstream && (await push(context, upstream, to)) === "moved") return false;
  reporter.step(`advancing ${destination.name}`);
  await advance(context, someOf(trees.map(({ name }) => name)), destination, to).catch((error: unknown) => {
    if (!upstream) throw error;
    const problem = `${upstream.remote} has the landing, but ${destination.name} could not follow: ${messageOf(error)}`;
    throw new RimzError("ERROR", problem, `fix that, then run \`git pull\` on ${destination.name}`);
  });
  return true;
}

async function tellOf({ repo }: Context, { destination, from, to, outcomes }: Attempt): Promise<void> {
  const landed = outcomes.flatMap(({ name, outcome }) => (outcome === "landed" ? name : []));
  if (to !== from) raiseSignal(repo, "land.done", landed);
  if (to !== from) await announce(repo.root, { type: "land.done", names: landed, destination, from, to });
  for (const { name, outcome, reason } of outcomes)
    if (outcome !== "landed") await announce(repo.root, { type: "land.left", name, destination, outcome, reason });
}

/** A tree that was left was tried on what its destination is about to become. */
function recordVerdicts(context: Context, routes: Route[], left: Left[], onto: string): void {
  for (const { name, outcome, log } of left) {
    const route = routes.find(({ tree }) => tree.name === name);
    if (route && (outcome === "failed" || outcome === "conflict")) recordLatest(context, route, outcome, log, onto);
  }
}

async function commitAll(context: Context, choice: Choice): Promise<void> {
  for (const { tree, report } of (await planLanding(context, choice)).routes.filter(({ report }) => report.dirty)) {
    context.reporter.step(`committing the work in ${tree.name}`);
    const message = `${report.empty ? "Work on" : "Finish"} ${tree.marker.written_name ?? tree.name}`;
    await withTreeLock(context, tree.name, async () => {
      await saveAndThin(context, reread(tree), { label: "before land --commit" });
      await commitWork(context, reread(tree), { message, base: tree.marker.base_ref });
    }).catch((error: unknown) => {
      // It is then skipped for its uncommitted work.
      throwIfInterrupted();
      context.reporter.warn(`${tree.name} was not committed: ${messageOf(error)}`);
    });
  }
}

async function landingOf(
  context: Context,
  { plan, outcomes, ...moved }: Attempt,
  dryRun: boolean,
  checkRuns: number,
): Promise<LandResult> {
  const order = (name: string) => plan.order.indexOf(name);
  const trees = await Promise.all(
    outcomes.map(async ({ tree: _tree, advice: _advice, ...outcome }) => {
      const route = plan.routes.find(({ tree }) => tree.name === outcome.name);
      return { ...outcome, commits: route && !route.proof ? await ownCommits(context, route) : 0 };
    }),
  );
  return { dryRun, ...moved, checkRuns, trees: trees.sort((a, b) => order(a.name) - order(b.name)) };
}

/** Not those that the target has under other ids, as after a `git pull --rebase`. */
async function ownCommits({ repo }: Context, { head, target, landedUpTo, report }: Route): Promise<number> {
  if (!landedUpTo) return report.ahead;
  // The work may have landed by now, and its user must hear of that.
  return repo.git
    .text(["rev-list", "--count", head, "--not", landedUpTo, target.commit, "--"])
    .then(Number, () => report.ahead);
}

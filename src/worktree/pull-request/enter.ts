// Launching into a pull request's tree, which may be there already and out of date.
import { RimzError } from "../../base/errors.ts";
import { ownLineage } from "../../base/processes.ts";
import { shellLine } from "../../base/text.ts";
import { branchRef, commitOf, currentBranch, isAncestor, mergeBase } from "../../git/queries.ts";
import { remoteRef } from "../../git/remotes.ts";
import { enterTree, type Entry, type EntryRequest } from "../create/enter.ts";
import { type Preview, previewTree } from "../create/preview.ts";
import { collectConfinedWork, inspectIsolation } from "../gate/isolation.ts";
import { PULL_REQUEST_KEY } from "../register/fork-remote.ts";
import type { StartRequest } from "../register/start.ts";
import { markStrangersBranch } from "../register/strangers-branch.ts";
import { withTreeLock } from "../remove/tree-lock.ts";
import { shelveHooks } from "../seed/apply.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";
import { holdersOf, scanOccupancy } from "../tree/holders.ts";
import { updateMarker } from "../tree/marker.ts";
import { dashed } from "../tree/names.ts";
import { requireIntact, type Tree, treeNamed } from "../tree/trees.ts";
import { describeDestination, type Pull } from "./look-up.ts";
import type { PullRequestPlan } from "./plan.ts";
import { pushSettings, reviewSettings } from "./push-back.ts";
import { decideMove, keepOldTip, type Move } from "./tips.ts";
import { describeWithheld, isStillVouchedFor, requireSeedsHidden } from "./trust.ts";

/** `enterTree`, after bringing an existing tree up to date. */
export async function enterPullRequest(
  context: Context,
  { pull, request }: PullRequestPlan,
  entry: EntryRequest,
): Promise<Entry | undefined> {
  await withTreeLock(context, dashed(request.name), async () => {
    const tree = treeNamed(context.repo, request.name);
    if (tree?.marker && tree.marker.phase === "ready") {
      await requireSeedsHidden(context, await catchUp(context, pull, tree, request));
    }
  });
  const entered = await enterTree(context, { ...entry, ...request });
  if (entered?.outcome === "created" && pull.destination.kind === "review")
    context.reporter.warn(`${entered.name} is review-only: ${describeDestination(pull.destination)}`);
  const withheld =
    entered?.outcome === "created" && entered.tree && (await describeWithheld(context, pull, entered.tree));
  if (withheld) context.reporter.warn(`${entered.name} opens without ${withheld}`);
  return entered;
}

/** `previewTree`, with the pull request's own steps. */
export async function previewPullRequest(
  context: Context,
  { pull, request }: PullRequestPlan,
  { reuse = false } = {},
): Promise<Preview> {
  const { hosting, head, destination } = pull;
  const preview = await previewTree(context, { ...request, noFetch: true }, { reuse });
  const { action, tree } = preview;
  const moves =
    action === "reuse" && tree && (await chooseMove(context, pull, tree, { dryRun: true }))?.move === "fast-forward";
  const steps = [
    head.refspecs.length > 0 && shellLine(["git", "-C", context.repo.root, "fetch", hosting.name, ...head.refspecs]),
    moves && shellLine(["git", "-C", preview.path, "merge", "--ff-only", head.commit]),
    ...preview.steps,
    action === "create" &&
      `# ${destination.kind === "review" ? "" : "send pushes "}${describeDestination(destination)}`,
  ];
  return { ...preview, steps: steps.filter((step) => typeof step === "string") };
}

/** Returns the tree at the pull request's head, or where the user wants it. Throws if it is stuck at an older one. */
async function catchUp(context: Context, pull: Pull, found: Tree, request: StartRequest): Promise<Tree> {
  requireIntact(found);
  await collectConfinedWork(context, found);
  const { running, keeps } = inspectIsolation(found);
  const obstacle = running ? "a confined program is running in it" : keeps[0] && `${found.name} ${keeps[0].detail}`;
  const choice = await chooseMove(context, pull, found, { obstacle });
  const tree = updateMarker(found, { from_pr: pull.number, pr_repository: pull.hosting.repository });
  if (!choice) return tree;
  const { branch, tip, move } = choice;
  await setUpPushes(context, pull, tree, branch);
  if (move === "stay") return tree;

  const vouched = await isStillVouchedFor(context, pull, tree, request);
  if (move === "replace") await keepOldTip(context, branch, tip);
  shelveHooks(tree);
  // Marked first, so that a crash cannot leave other people's files in a trusted tree.
  const marked = updateMarker(tree, { untrusted: true, vouched });
  if (!vouched) await markStrangersBranch(context.repo, branch, pull.number);
  // Both commands refuse to touch a file that has been edited, or that git does not track.
  const args =
    move === "replace"
      ? ["checkout", "--no-recurse-submodules", "-B", branch]
      : ["merge", "--ff-only", "--no-autostash"];
  const { status, stderr } = await tree.git.run([...args, "--quiet", "--no-overwrite-ignore", pull.head.commit]);
  if (status === 0)
    return updateMarker(marked, { base_ref: await forkPoint(context, pull, tree), pr_head: pull.head.commit });
  throw new RimzError(
    "DIRTY",
    `\`${branch}\` cannot move to the head of pull request ${pull.number}: ${stderr}`,
    `commit or move those files, ${waysAround(tree)}`,
  );
}

/** Undefined for a tree that has gone on to another branch. */
async function chooseMove(
  context: Context,
  pull: Pull,
  tree: Tree,
  { dryRun, ...known }: { dryRun?: boolean; obstacle?: string | undefined },
): Promise<{ branch: string; tip: string; move: Move } | undefined> {
  const branch = await currentBranch(tree);
  const tip = branch === null ? undefined : await commitOf(context.repo, branchRef(branch));
  const otherwise = waysAround(tree);
  if (branch === null || !tip || (branch !== tree.marker.branch && branch !== pull.ownBranch)) {
    if (await isAncestor(tree, pull.head.commit, "HEAD")) return undefined;
    const problem = `${tree.name} has left the branch of pull request ${pull.number}, and lacks its head`;
    throw new RimzError("NAME_TAKEN", problem, `switch it back, ${otherwise}`);
  }
  const labels = holdersOf(tree, scanOccupancy(ownLineage())).map(({ label }) => label);
  const obstacle = labels.length > 0 ? `${tree.name} is in use by ${labels.join(", ")}` : known.obstacle;
  const position = { branch, tip, formerHead: tree.marker.pr_head, obstacle, otherwise, dryRun };
  return { branch, tip, move: await decideMove(context, pull, position) };
}

function waysAround({ name }: Tree): string {
  return `add --branch NAME for a separate checkout, or enter the tree as it is with -w ${name} in place of --from-pr`;
}

/** A tree that began the branch may have pushed it without setting an upstream, and keeps its own settings otherwise. */
async function setUpPushes({ repo }: Context, pull: Pull, tree: Tree, branch: string): Promise<void> {
  const setting = (key: string) => repo.git.ask(["config", `branch.${branch}.${key}`]);
  if (await setting("remote")) return;
  const isOwn = pull.destination.kind === "own" && branch === pull.ownBranch;
  if (!isOwn && !(await setting(PULL_REQUEST_KEY))) return;
  const settings = isOwn ? pushSettings(pull, tree.name) : reviewSettings(pull);
  await withRepositoryLock(repo, async () => {
    for (const [key, value] of Object.entries(settings))
      await repo.git.text(["config", `branch.${branch}.${key}`, value]);
  });
}

/** A rebased pull request begins further along its base, which the remote may know better than this clone. */
async function forkPoint({ repo }: Context, { hosting, head }: Pull, { marker }: Tree): Promise<string> {
  const { base_full_ref: ref, base_branch: branch, base_ref: recorded } = marker;
  const refs = ref && branch ? [ref, remoteRef(hosting.name, branch)] : [];
  const tips = await Promise.all(refs.map((ref) => commitOf(repo, ref)));
  const known = tips.filter((tip) => tip !== undefined);
  return (known.length > 0 && (await mergeBase(repo, head.commit, ...known))) || recorded;
}

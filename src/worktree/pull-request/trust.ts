// A stranger's code can read whatever is put beside it, and a hook may run it. So its tree gets no seed, link or
// `created` hook until the user says so, and that word is for the commits that were there at the time.
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { silent } from "../../base/reporter.ts";
import { someOf } from "../../base/text.ts";
import { findKeys, holdsKeys } from "../register/git-crypt.ts";
import type { StartRequest } from "../register/start.ts";
import { hideSeeds, readSeeds } from "../seed/apply.ts";
import { planSeeds, type SeedPlan } from "../seed/plan.ts";
import type { Context } from "../tree/context.ts";
import { isStrangers } from "../tree/marker.ts";
import type { Tree } from "../tree/trees.ts";
import type { Pull } from "./look-up.ts";

const KEYS = "your git-crypt key";

/** The question and the receipt both name it, and planning the seeds may walk a large folder. */
const setups = new WeakMap<Pull, string>();

/** For a new tree. It asks only if there is something to withhold. */
export async function isVouchedFor(context: Context, pull: Pull, { trustPr, dryRun }: StartRequest): Promise<boolean> {
  if (!pull.isStrangers || trustPr) return true;
  const { confirm } = context.reporter;
  const setup = confirm && !dryRun && (await describeSetup(context, pull));
  if (!setup) return false;
  return confirm(
    `Pull request ${pull.number} is a stranger's. Its code could read your secrets, or be run by a hook.\nGive it ${setup}?`,
  );
}

/** What a receipt says about a stranger's tree, if it went without anything. */
export async function describeWithheld(
  context: Context,
  pull: Pull,
  { marker }: Pick<Tree, "marker">,
): Promise<string | null> {
  const setup = isStrangers(marker) && (await describeSetup(context, pull));
  return setup ? `${setup}, since the pull request is a stranger's; launch with --trust-pr to add them` : null;
}

/** For a tree that is about to move to the pull request's head. Throws if it holds seeds that it may then not have. */
export async function isStillVouchedFor(
  { reporter }: Context,
  pull: Pull,
  tree: Tree,
  { trustPr }: StartRequest,
): Promise<boolean> {
  // A tree that went without is vouched for only once it has been given the rest.
  if (!pull.isStrangers || trustPr) return tree.marker.vouched !== false;
  const held = [...describeSeeds(seedsIn(tree)), ...(holdsKeys(tree) ? [KEYS] : [])];
  if (held.length === 0) return false;
  const risk = `${tree.name} holds ${held.join(" and ")}, and pull request ${pull.number} has new commits by a stranger`;
  if (await reporter.confirm?.(`${risk}.\nBring them in?`)) return true;
  throw new RimzError(
    "NEEDS_CONFIRMATION",
    risk,
    `pass --trust-pr, add --branch NAME for a separate checkout, or enter this one as it is with -w ${tree.name} in place of --from-pr`,
  );
}

/** New commits may have changed the ignore rules, and `git add` would then take a seed. */
export async function requireSeedsHidden({ repo }: Context, tree: Tree): Promise<void> {
  const { source, copies } = seedsIn(tree);
  const exposed = await hideSeeds(repo, tree, source, copies);
  if (exposed.length === 0) return;
  throw new RimzError(
    "DIRTY",
    `the pull request's .gitignore would have git commit ${someOf(exposed)}, seeded from the main checkout`,
    `move that out of ${tree.path}, and launch again`,
  );
}

function seedsIn(tree: Tree): SeedPlan {
  const { source, copies, links } = readSeeds(tree);
  const isThere = (path: string) => entryAt(join(tree.path, path)) !== undefined;
  return { source, copies: copies.filter(isThere), links: links.filter(isThere) };
}

async function describeSetup(context: Context, pull: Pull): Promise<string> {
  const setup =
    setups.get(pull) ??
    [
      ...describeSeeds(await planSeeds({ ...context, reporter: silent })),
      ...((await findKeys(context.repo)).length > 0 ? [KEYS] : []),
      ...(context.config.agents.worktree.hooks.created ? ["the created hook"] : []),
    ].join(" and ");
  setups.set(pull, setup);
  return setup;
}

function describeSeeds({ copies, links }: SeedPlan): string[] {
  return [
    ...(copies.length > 0 ? [`your seeds (${someOf(copies)})`] : []),
    ...(links.length > 0 ? [`your links (${someOf(links)})`] : []),
  ];
}

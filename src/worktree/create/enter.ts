import { basename } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { currentBranch } from "../../git/queries.ts";
import { incomplete, refusal } from "../gate/reasons.ts";
import { runHook } from "../hooks.ts";
import { isolateTree } from "../isolate.ts";
import { unlockGitCrypt } from "../register/git-crypt.ts";
import type { TreeRequest } from "../register/plan.ts";
import { keepAsPrivateAsCheckout } from "../register/privacy.ts";
import { markStrangersBranch } from "../register/strangers-branch.ts";
import { applySeeds } from "../seed/apply.ts";
import { planSeeds } from "../seed/plan.ts";
import { syncDependencies } from "../sync/sync.ts";
import type { Context } from "../tree/context.ts";
import { excludeForTree } from "../tree/excludes.ts";
import { type HolderKind, holdTree } from "../tree/holders.ts";
import { updateMarker } from "../tree/marker.ts";
import { requireIntact, type Tree } from "../tree/trees.ts";
import { withTree } from "./create.ts";
import { isolateIfPullRequest } from "./early-isolation.ts";
import { requireAsRequested } from "./reuse.ts";

export interface EntryRequest extends TreeRequest {
  /** How this process is named while it holds the tree. */
  holder: string;
  /** `run` lets a forced removal stop this process. */
  holderKind?: HolderKind | undefined;
  /** Gitignore patterns for files that must not make the tree dirty. */
  scratchFiles?: string[];
}

export type Hold = Pick<EntryRequest, "holder" | "holderKind" | "scratchFiles" | "isolation">;

export interface Entry {
  outcome: "created" | "reused" | "unmarked";
  name: string;
  path: string;
  /** The branch that is checked out now. */
  branch: string | null;
  /** Absent for a worktree that rimz did not make. */
  tree: Tree | undefined;
  /** Ends this process's hold. Call it once something else holds the tree, and before any reclaim check. */
  release: () => void;
}

/** Creates or reuses a tree to launch into, and holds it from that moment. Undefined if the user declines to enter. */
export async function enterTree(context: Context, request: EntryRequest): Promise<Entry | undefined> {
  const entry = await withTree(context, request, async (found): Promise<Entry> => {
    if ("kind" in found || found.resumed) await requireAsRequested(context, found, request);
    if (!("tree" in found))
      return {
        outcome: "unmarked",
        name: basename(found.path),
        path: found.path,
        branch: found.branch,
        tree: undefined,
        release() {},
      };
    if ("kind" in found && !request.noSync) await syncDependencies(context, found.tree);
    const isNowTrusted = request.trustPr && found.tree.marker.vouched === false;
    if (isNowTrusted) await isolateIfPullRequest(found.tree, request.isolation);
    const tree = isNowTrusted ? await addWithheld(context, found.tree) : found.tree;
    return { ...(await holdForLaunch(context, tree, request)), outcome: "kind" in found ? "reused" : "created" };
  });
  if (entry.outcome !== "unmarked") return entry;

  const { confirm } = context.reporter;
  if (!confirm) throw needsConfirmation(entry.path);
  return (await confirm(`${entry.path} is a worktree that rimz did not make, and will not seed or remove. Enter it?`))
    ? entry
    : undefined;
}

/** Enters a tree that exists, and records how it is confined. The caller holds its lock or its lease. */
export async function holdForLaunch(
  context: Context,
  tree: Tree,
  { holder, holderKind, scratchFiles = [], isolation }: Hold,
): Promise<Entry> {
  requireIntact(tree);
  // Files are missing there, and finishing it sets the whole folder aside.
  if (tree.marker.phase === "building") throw refusal(tree.name, incomplete(tree), "nothing was started");
  if (tree.marker.scratch)
    throw new RimzError(
      "NAME_TAKEN",
      `${tree.name} is where checks run, and each one wipes it`,
      "work in a tree of your own",
    );
  keepAsPrivateAsCheckout(context.repo, tree.path);
  await excludeForTree(context.repo, tree, "scratch", scratchFiles);
  if (isolation) await isolateTree(tree, isolation);
  const branch = await currentBranch(tree);
  return {
    outcome: "reused",
    name: tree.name,
    path: tree.path,
    branch,
    tree,
    release: holdTree(tree.adminDir, { pid: process.pid, label: holder, kind: holderKind }),
  };
}

export function needsConfirmation(path: string): RimzError {
  return new RimzError(
    "NEEDS_CONFIRMATION",
    `${path} is a worktree that rimz did not make`,
    "launch from a terminal to confirm entering it, or choose another name",
  );
}

/** Gives a tree what it went without. The caller holds its lock. */
async function addWithheld(context: Context, stranger: Tree): Promise<Tree> {
  const tree = { ...stranger, marker: { ...stranger.marker, vouched: true } };
  await unlockGitCrypt(context.repo, tree);
  await applySeeds(context, tree, await planSeeds(context, tree.marker));
  const failure = await runHook(context, "created", tree);
  if (failure) throw new RimzError(failure.code, failure.message, `${failure.hint}, and launch with --trust-pr again`);
  if (tree.marker.branch !== null) await markStrangersBranch(context.repo, tree.marker.branch, null);
  return updateMarker(stranger, { vouched: true });
}

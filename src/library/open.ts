import { realpathSync } from "node:fs";
import { entryAt } from "../base/files.ts";
import { silent } from "../base/reporter.ts";
import type { AssessOptions } from "../worktree/gate/assess.ts";
import { refusal } from "../worktree/gate/reasons.ts";
import { openContext, type Purpose } from "../worktree/open.ts";
import type { Kept } from "../worktree/remove/remove.ts";
import type { Context } from "../worktree/tree/context.ts";
import { findTree, type Tree } from "../worktree/tree/trees.ts";
import type { CallOptions, ProofOptions, Refusal, WorktreeRef } from "./types.ts";

export function openQuietly(directory: string, { onWarning }: CallOptions, purpose: Purpose): Promise<Context> {
  return openContext(directory, { ...silent, warn: (message) => onWarning?.(message) }, purpose);
}

export async function openTree(
  { gitRoot, worktree }: WorktreeRef,
  options: CallOptions,
  purpose: Purpose,
): Promise<{ context: Context; tree: Tree }> {
  const context = await openQuietly(gitRoot, options, purpose);
  return {
    context,
    tree: await findTree(
      context.repo,
      worktree.startsWith("/") && entryAt(worktree) ? realpathSync(worktree) : worktree,
    ),
  };
}

export function proofOptions({ releaseProof }: ProofOptions): AssessOptions {
  return { askForge: releaseProof === "git-or-merged-pr-tip" ? "always" : "never" };
}

export function refusalOf({ report, blockers }: Kept): Refusal {
  return {
    refusal: refusal(report.name, blockers, "").message,
    keepReasons: [...new Set(blockers.map(({ reason }) => reason))],
  };
}

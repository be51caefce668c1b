// Reads what the viewer shows of a tree.

import { panesOf } from "../../../land/panes.ts";
import { isApproved } from "../../../review/approval.ts";
import { diffOfLook, type Scope, takeLook } from "../../../review/look.ts";
import { agentsAtWork } from "../../../status/agents.ts";
import { type StagedTree, stagesOf } from "../../../status/stages.ts";
import { type Checkpoint, lastSeen, listCheckpoints } from "../../../worktree/checkpoints/records.ts";
import type { Context } from "../../../worktree/tree/context.ts";
import type { Tree } from "../../../worktree/tree/trees.ts";
import { type ChangedFile, changedFiles } from "./changed-files.ts";

export interface Shown {
  /** The state that is on screen, which is what sending and approving refer to. */
  look: Checkpoint;
  /** The last one that was sent or approved. */
  seen: Checkpoint | undefined;
  scope: Scope;
  /** The branch that all the work is compared with. */
  base: string | null;
  files: ChangedFile[];
  staged: StagedTree;
  isApproved: boolean;
}

export async function stagesNow(context: Context, trees?: Tree[]): Promise<StagedTree[]> {
  return stagesOf(context, agentsAtWork(await panesOf(context)), trees);
}

export async function readShown(context: Context, tree: Tree, scope: Scope): Promise<Shown> {
  const look = await takeLook(context, tree);
  const [{ base, output }, [staged], approved] = await Promise.all([
    diffOfLook(context.repo, tree, look, scope),
    stagesNow(context, [tree]),
    isApproved(context.repo, tree),
  ]);
  const files = await withAttributes(tree, changedFiles(output));
  const seen = lastSeen(listCheckpoints(tree));
  return { look, seen, scope, base: base.ref, files, staged: staged!, isApproved: approved };
}

/** `linguist-generated` is how a repository tells forges to fold a file, or not to. */
async function withAttributes({ git }: Tree, files: ChangedFile[]): Promise<ChangedFile[]> {
  const input = files.map(({ path }) => `${path}\0`).join("");
  const fields = await git.fields(["check-attr", "-z", "--stdin", "linguist-generated"], { input });
  return files.map((file, index) => {
    const value = fields[index * 3 + 2];
    if (value === "set" || value === "true") return { ...file, noise: file.noise ?? "generated" };
    return value === "unset" || value === "false" ? { ...file, noise: undefined } : file;
  });
}

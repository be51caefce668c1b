// The files in a candidate's tree that the seeds or the hook wrote, and that are not the agent's work.
import { ancestorsOf, toText } from "../../git/raw-paths.ts";
import { takeInventory } from "../../worktree/gate/inventory.ts";
import { isEnvFile } from "../../worktree/seed/env-files.ts";
import type { Context } from "../../worktree/tree/context.ts";
import { regenerableFolders } from "../../worktree/tree/regenerable.ts";
import type { Tree } from "../../worktree/tree/trees.ts";
import type { Candidate } from "../records.ts";

/** Beyond this many, untracked files are remembered by their folders. */
const MOST_PATHS = 1000;

/** Ignored files count too, since the agent may rewrite the rules that ignore them. */
export async function scaffoldingOfNewTree({ config }: Context, tree: Tree): Promise<string[]> {
  const { untracked, ignored, precious, regenerable } = await takeInventory(tree, regenerableFolders(config));
  const unseen = precious.length <= MOST_PATHS ? [...precious, ...regenerable.map((path) => `${path}/`)] : ignored;
  return [...(await shortened(tree, untracked.map(toText))), ...unseen.map(toText)];
}

export function scaffoldingTest({ scaffolding }: Candidate): (path: string) => boolean {
  const known = new Set(scaffolding);
  return (path) => known.has(path) || ancestorsOf(path).some((folder) => known.has(`${folder}/`));
}

/** A hook may fetch keys into an env file that the main checkout does not have. */
export function secretsOf({ scaffolding }: Candidate): string[] {
  return scaffolding.filter(isEnvFile);
}

async function shortened(tree: Tree, untracked: string[]): Promise<string[]> {
  if (untracked.length <= MOST_PATHS) return untracked;
  return tree.git.fields(["ls-files", "-z", "--others", "--exclude-standard", "--directory"]);
}

import { dirname, join } from "node:path";
import { entryAt } from "../base/files.ts";
import { gitDirOf } from "../git/checkout.ts";

/** The worktree that `folder` is in. It looks past submodules, and starts no git, since every request needs it. */
export function treeAround(folder: string): string | undefined {
  const gitDir = gitDirOf(folder);
  if (gitDir && entryAt(join(gitDir, "commondir"))) return folder;
  return dirname(folder) === folder ? undefined : treeAround(dirname(folder));
}

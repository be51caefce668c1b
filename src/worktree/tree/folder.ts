import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { expandHome, isInside } from "../../base/paths.ts";
import type { Config } from "../../config/load.ts";
import type { Repository } from "../../git/repository.ts";
import { firstFree } from "../../layout/handles.ts";
import { dashed } from "./names.ts";
import { listTrees } from "./trees.ts";

/** The folder that holds the repository's trees, with links resolved as git will resolve them. */
export function treesFolder(repo: Repository, config: Config): string {
  return realPathOf(
    resolve(
      repo.root,
      expandHome(config.agents.worktree.dir).replaceAll("{repo}", () => repo.name),
    ),
  );
}

/** A renamed tree stays in its folder, so a later one with its old name gets that name and a number. */
export function treePath(repo: Repository, config: Config, name: string): string {
  const folder = treesFolder(repo, config);
  const others = listTrees(repo).filter((tree) => tree.name !== dashed(name));
  const taken = others.map(({ path }) => path);
  if (!isInside(repo.commonDir, folder) && !folder.split("/").includes(".git"))
    return firstFree(join(folder, dashed(name)), taken);
  const hint = "choose another place: rimz config set agents.worktree.dir '../{repo}-worktrees'";
  throw new RimzError("INVALID_CONFIG", `agents.worktree.dir leads to ${folder}, inside a git directory`, hint);
}

function realPathOf(path: string): string {
  return entryAt(path) ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}

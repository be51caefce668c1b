// Some install scripts set `core.hooksPath` to an absolute path in the checkout that they run in. All checkouts share that
// setting, so the user's commits would run a tree's code, and once the tree had gone, no hook at all.

import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../../base/paths.ts";
import type { Repository } from "../../git/repository.ts";
import { withRepositoryLock } from "./context.ts";
import { listTrees, type Tree } from "./trees.ts";

const KEY = "core.hooksPath";

/** Puts the setting back if `work` has pointed it into the tree. It starts no git unless the config has changed. */
export async function keepingHooksPath<T>(repo: Repository, tree: Tree, work: () => Promise<T>): Promise<T> {
  const file = join(repo.commonDir, "config");
  const before = readFileSync(file);
  const result = await work();
  const after = !before.equals(readFileSync(file)) && (await repo.git.ask(["config", "--local", KEY]));
  if (!after || !isInside(tree.path, after)) return result;

  const former = await repo.git.ask(["config", "--file", "-", KEY], { input: before });
  // If an install in another tree was under way, the user's own value is not known here.
  const trees = [...listTrees(repo), ...listTrees(repo, { scratch: true })];
  const isTainted = former && former !== after && trees.some(({ path }) => isInside(path, former));
  const value = isTainted ? join(repo.root, relative(tree.path, after)) : former;
  await withRepositoryLock(repo, () => repo.git.text(["config", ...(value ? [KEY, value] : ["--unset", KEY])]));
  return result;
}

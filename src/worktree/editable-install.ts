// After `pip install -e .`, Python imports the project from that one checkout, wherever its tests are run.
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { isInside } from "../base/paths.ts";
import { listCheckouts } from "../git/queries.ts";
import type { Repository } from "../git/repository.ts";
import { callerEnvironment } from "./caller-environment.ts";
import type { Tree } from "./tree/trees.ts";

/** Most installers add a folder to the path. For a flat layout, setuptools adds a module that maps each package. */
const LIST_FOLDERS = `import os, sys
finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
mapped = [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
print("\\n".join(sys.path + mapped))`;

/**
 * The variables that put this tree's code first. They are for tests alone, since with them any Python program,
 * such as an agent, would run the tree's `sitecustomize.py`.
 */
export async function ownCodeFirst(repo: Repository, tree: Tree): Promise<Record<string, string>> {
  if (!["pyproject.toml", "setup.py"].some((file) => existsSync(join(tree.path, file)))) return {};
  const env = callerEnvironment(tree.path);
  const { execa } = await import("execa");
  // Not in the tree, whose code may have to be confined.
  const options = { cwd: repo.root, env, extendEnv: false, stdin: "ignore", reject: false, timeout: 30_000 } as const;
  const [{ stdout }, checkouts] = await Promise.all([
    execa("python3", ["-c", LIST_FOLDERS], options),
    listCheckouts(repo),
  ]);
  const innermostFirst = checkouts.map(({ path }) => path).sort((a, b) => b.length - a.length);
  const own = stdout
    .split("\n")
    .filter((folder) => isAbsolute(folder) && existsSync(folder) && !folder.endsWith("-packages"))
    .map((folder) => realpathSync(folder))
    .flatMap((folder) => {
      const checkout = innermostFirst.find((path) => isInside(path, folder));
      return checkout ? join(tree.path, relative(checkout, folder)) : [];
    });
  return own.length > 0
    ? { PYTHONPATH: [...new Set(own), ...(env.PYTHONPATH ? [env.PYTHONPATH] : [])].join(delimiter) }
    : {};
}

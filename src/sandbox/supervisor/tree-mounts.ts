// What a confined program sees of its repository. Sandboxes and containers are built from this one list.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt, namesIn, readText } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import type { IsolationSettings } from "../../config/tables/isolation.ts";
import { type Mount, readable, writable } from "../mounts.ts";
import {
  cacheFolder,
  INSIDE,
  type LaunchPaths,
  portsFolder,
  privateGitDir,
  shelvedHooksFolder,
  stateFolder,
} from "../paths.ts";
import { submoduleStores, viewOf } from "../repository/submodule-views.ts";
import type { Survey } from "../repository/survey.ts";

export function treeMounts(tree: LaunchPaths, survey: Survey, settings: IsolationSettings): Mount[] {
  const links = tree.links.filter(existsSync).flatMap((link) => [link, realpathSync(link)]);
  return [
    writable(tree.path),
    ...[".git", ...survey.submodules, ...survey.programs].flatMap((path) =>
      freeze(tree.path, resolve(tree.path, path)),
    ),
    ...hookMounts(tree, survey),
    ...gitMounts(tree),
    ...submoduleStores(tree, survey.submodules).map((store) => readable(viewOf(tree.adminDir, store), store)),
    ...links.map((link) => readable(link)),
    readable(join(stateFolder(tree.adminDir), "bin"), INSIDE.bin),
    writable(portsFolder(tree.adminDir), INSIDE.ports),
    writable(cacheFolder(tree, settings), INSIDE.cache),
  ];
}

/** The private repository stands where the tree's `.git` points. What the host relies on in it is mounted over again. */
function gitMounts({ adminDir, commonDir }: LaunchPaths): Mount[] {
  const own = privateGitDir(adminDir);
  const privately = (name: string) => [join(own, name), join(adminDir, name)] as const;
  const real = (name: string) =>
    existsSync(join(adminDir, name)) ? readable(join(adminDir, name)) : readable(...privately(name));
  const shared = [join(commonDir, "lfs/objects"), join(commonDir, "hooks")].filter(existsSync);
  return [
    writable(own, adminDir),
    writable(...privately("objects")),
    ...["config", "info", "objects/info"].map((name) => readable(...privately(name))),
    real("rimz-worktree.json"),
    ...[...objectStores(join(commonDir, "objects")), ...shared].map((folder) => readable(folder)),
  ];
}

/** An object store, and those that it borrows from. */
function objectStores(first: string): string[] {
  const stores = new Set([first]);
  for (const store of stores) {
    const borrowed = (readText(join(store, "info/alternates")) ?? "").split("\n").filter((line) => /^[^#]/.test(line));
    for (const folder of borrowed.map((line) => resolve(store, line)).filter(existsSync)) stores.add(folder);
  }
  return [...stores];
}

/** The user's hooks run inside too. Where they live in the tree, the host would run whatever was written there. */
function hookMounts(tree: LaunchPaths, { hooks }: Survey): Mount[] {
  const inTree = isInside(tree.path, hooks);
  const source =
    !inTree && entryAt(hooks) && hooks !== "/dev/null" ? hooks : join(privateGitDir(tree.adminDir), "hooks");
  // Husky's hooks, in `.husky/_`, run the scripts one folder up.
  const folder = hooks.endsWith("/_") && dirname(hooks) !== tree.path ? dirname(hooks) : hooks;
  const mounts = [readable(source, join(tree.adminDir, "hooks")), ...(inTree ? freeze(tree.path, folder) : [])];
  const shelved = shelvedHooksFolder(tree.adminDir);
  if (!inTree || !entryAt(shelved) || !entryAt(hooks)?.isDirectory() || namesIn(hooks).length > 0) return mounts;
  return [...mounts, readable(shelved, hooks)];
}

/** Makes `path` read-only. Its parents become mount points, since those cannot be renamed out of the way. */
function freeze(tree: string, path: string): Mount[] {
  const parts = relative(tree, path).split("/");
  const steps = parts.map((_, depth) => join(tree, ...parts.slice(0, depth + 1)));
  for (const step of steps) {
    if (!entryAt(step)) mkdirSync(step);
    if (step === tree || entryAt(step)?.isSymbolicLink()) {
      throw new RimzError(
        "ERROR",
        `git runs or trusts what is at ${path}, and it cannot be made read-only: ${step} is ${step === tree ? "the tree itself" : "a link"}`,
        "put a plain folder there, or point the git setting that names it elsewhere",
      );
    }
  }
  return steps.map((step) => (step === path ? readable(step) : writable(step)));
}

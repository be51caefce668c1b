// What a confined program sees of its repository. Sandboxes and containers are built from this one list.
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { RimzError } from "../base/errors.ts";
import { entryAt, readText } from "../base/files.ts";
import { isInside } from "../base/paths.ts";
import type { IsolationSettings } from "../config/tables/isolation.ts";
import { submoduleStores, viewOf } from "./repository/submodule-views.ts";
import type { Survey } from "./repository/survey.ts";
import { cacheFolder, INSIDE, type LaunchSite, portsFolder, privateGitDir, stateFolder } from "./site.ts";

/** A `blank` is an empty, read-only folder that hides what is there. */
export interface Mount {
  access: "read" | "write" | "blank";
  source: string;
  target: string;
}

export const readable = (source: string, target = source): Mount => ({ access: "read", source, target });
export const writable = (source: string, target = source): Mount => ({ access: "write", source, target });
export const blank = (target: string): Mount => ({ access: "blank", source: "", target });

export function treeMounts(site: LaunchSite, survey: Survey, settings: IsolationSettings): Mount[] {
  const links = site.links.filter(existsSync).flatMap((link) => [link, realpathSync(link)]);
  return [
    writable(site.path),
    ...[".git", ...survey.submodules, ...survey.programs].flatMap((path) => freeze(site, resolve(site.path, path))),
    ...hookMounts(site, survey),
    ...gitMounts(site),
    ...submoduleStores(site, survey.submodules).map((store) => readable(viewOf(site.adminDir, store), store)),
    ...links.map((link) => readable(link)),
    readable(join(stateFolder(site.adminDir), "bin"), INSIDE.bin),
    writable(portsFolder(site.adminDir), INSIDE.ports),
    writable(cacheFolder(site, settings), INSIDE.cache),
  ];
}

/** Parents before what lies in them, and nothing writable below what is read-only in the tree. */
export function arrange<M extends { access: string; target: string }>(mounts: M[], { path: tree }: LaunchSite): M[] {
  const frozen = mounts.filter(({ access, target }) => access === "read" && isInside(tree, target));
  const kept = mounts.filter(
    ({ access, target }) => access !== "write" || !frozen.some((folder) => isInside(folder.target, target)),
  );
  return [...new Map(kept.map((mount) => [mount.target, mount])).values()].sort(
    (a, b) => a.target.length - b.target.length,
  );
}

/** The private repository stands where the tree's `.git` points. What the host relies on in it is mounted over again. */
function gitMounts({ adminDir, commonDir }: LaunchSite): Mount[] {
  const own = privateGitDir(adminDir);
  const place = (name: string) => [join(own, name), join(adminDir, name)] as const;
  const real = (name: string) =>
    existsSync(join(adminDir, name)) ? readable(join(adminDir, name)) : readable(...place(name));
  const shared = [join(commonDir, "lfs/objects"), join(commonDir, "hooks")].filter(existsSync);
  return [
    writable(own, adminDir),
    writable(...place("objects")),
    ...["config", "info", "objects/info"].map((name) => readable(...place(name))),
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
function hookMounts(site: LaunchSite, { hooks }: Survey): Mount[] {
  const inTree = isInside(site.path, hooks);
  const source =
    !inTree && entryAt(hooks) && hooks !== "/dev/null" ? hooks : join(privateGitDir(site.adminDir), "hooks");
  // Husky's hooks, in `.husky/_`, run the scripts one folder up.
  const folder = hooks.endsWith("/_") && dirname(hooks) !== site.path ? dirname(hooks) : hooks;
  return [readable(source, join(site.adminDir, "hooks")), ...(inTree ? freeze(site, folder) : [])];
}

/** Makes `path` read-only. Its parents become mount points, since those cannot be renamed out of the way. */
function freeze({ path: tree }: LaunchSite, path: string): Mount[] {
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

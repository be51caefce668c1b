// Where the files of a confined tree live, on the host and inside.
import { join } from "node:path";
import { entryAt } from "../base/files.ts";
import { withLock } from "../base/lock.ts";
import { rimzHome } from "../base/paths.ts";
import { digest } from "../base/text.ts";
import type { IsolationSettings } from "../config/tables/isolation.ts";
import { ISOLATION_FILE } from "../git/trust.ts";

export interface TreePaths {
  name: string;
  path: string;
  adminDir: string;
  commonDir: string;
}

export interface LaunchPaths extends TreePaths {
  /** The main checkout. */
  root: string;
  /** The folders of the main checkout that the tree links to. Never read from the tree, where an agent can re-aim a link. */
  links: string[];
}

/** rimz's own folders, as a confined program sees them. */
export const INSIDE = {
  bin: "/rimz/bin",
  cache: "/rimz/cache",
  entries: "/rimz/entries",
  homes: "/rimz/homes",
  ports: "/rimz/ports",
};

/** What `ownProgram("rimz")` is to a confined program. */
export const RIMZ_INSIDE: [interpreter: string, script: string] = ["/bin/sh", join(INSIDE.bin, "path/rimz")];

export const choicePath = (adminDir: string) => join(adminDir, ISOLATION_FILE);

/** The private repository and its bookkeeping. They sit with the repository because they can hold work. */
export const workFolder = (adminDir: string) => join(adminDir, "rimz-confined");

export const hasBeenConfined = (adminDir: string) => entryAt(workFolder(adminDir)) !== undefined;

export const privateGitDir = (adminDir: string) => join(workFolder(adminDir), "git");

export const stateFolders = () => join(rimzHome(), "isolation", "trees");

/** Homes and credentials. They stay out of the repository, which people copy and share. */
export const stateFolder = (adminDir: string) => join(stateFolders(), digest(adminDir));

export const homesFolder = (adminDir: string) => join(stateFolder(adminDir), "homes");

/** Where the tree's confined servers are found, by its other programs and by the host. */
export const portsFolder = (adminDir: string) => join(stateFolder(adminDir), "ports");

/** Never used on the host. Whoever can write a cache can plant code in what is installed from it. */
export function cacheFolder({ adminDir, commonDir }: TreePaths, settings: IsolationSettings): string {
  return settings["shared-cache"]
    ? join(rimzHome(), "isolation", "caches", digest(commonDir))
    : join(stateFolder(adminDir), "cache");
}

export const homeName = (kind: string | undefined) => (kind ? `agent-${encodeURIComponent(kind)}` : "shell");

export const homeInside = (kind: string | undefined) => join(INSIDE.homes, homeName(kind));

/** Where the host finds a confined agent's home, if it has one. The agent wrote everything in it. */
export function agentHome(adminDir: string, kind: string): string | undefined {
  const home = join(homesFolder(adminDir), homeName(kind));
  return hasBeenConfined(adminDir) && entryAt(home)?.isDirectory() ? home : undefined;
}

export function withIsolationLock<T>(adminDir: string, work: () => T | Promise<T>, waitMs?: number): Promise<T> {
  return withLock(join(adminDir, "rimz-isolation.lock"), { what: "the tree's isolation", waitMs }, work);
}

/** What the reflog says of a branch that followed a confined program's commits. */
export const PUBLISHED = "rimz: across the boundary";

/** A tree's copies of the hooks that git ignores, once they may run only in isolation. */
export const shelvedHooksFolder = (adminDir: string) => join(adminDir, "rimz-hooks");

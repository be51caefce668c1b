// Which remotes a repository has. `chooseRemote` in branches.ts says which of them serves what.
import { readConfig, valueOf } from "./config.ts";
import type { Git } from "./run.ts";

export interface Remotes {
  /** Without those that rimz adds to reach a pull request's fork. */
  names: string[];
  /** Git's `remote.pushDefault`. */
  forPushes: string | undefined;
  /** The choice of `gh repo set-default`. */
  forPullRequests: string | undefined;
}

/** Under remote.NAME it marks a remote that rimz added, and under branch.NAME it holds that remote's URL. */
export const FORK_KEY = "rimz-fork";

export const NETWORK_TIMEOUT_MS = 120_000;

export async function readRemotes({ git }: { git: Git }): Promise<Remotes> {
  const settings = await readConfig(git, "^remote\\.");
  const setting = (name: string, key: string) => valueOf(settings, `remote.${name}.${key}`);
  const all = settings.flatMap(([key]) => /^remote\.([^-].*)\.url$/.exec(key)?.[1] ?? []);
  const names = [...new Set(all)].filter((name) => !setting(name, FORK_KEY));
  return {
    names,
    forPushes: valueOf(settings, "remote.pushdefault"),
    forPullRequests: names.find((name) => setting(name, "gh-resolved") === "base"),
  };
}

export function remoteRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}

/** The remote's default branch, from the output of `ls-remote --symref REMOTE HEAD`. */
export function defaultBranchIn(listing: string): string | undefined {
  return /^ref: refs\/heads\/([^\s*:-][^\s*:]*)\tHEAD$/m.exec(listing)?.[1];
}

/** `upstream/fix` as its two parts. Without a remote's name in front, all of it is the branch. */
export function splitRemote({ names }: Remotes, written: string): { remote: string | undefined; branch: string } {
  const remote = names.find((name) => written.startsWith(`${name}/`));
  return { remote, branch: remote === undefined ? written : written.slice(remote.length + 1) };
}

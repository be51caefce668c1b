// Which pull request is meant. A number alone does not say, since each remote counts its own.
import { type Hosting, pullRequestRemotes, recordedRemote } from "../../forge/hosting.ts";
import { parseReference, remoteOfPage } from "../../forge/reference.ts";
import { chooseRemote, noRemote, ownRemotes, readBranches } from "../../git/branches.ts";
import type { Repository } from "../../git/repository.ts";
import { PULL_REPOSITORY_KEY, PULL_REQUEST_KEY } from "../register/fork-remote.ts";

export interface PullIdentity {
  number: number;
  /** The remote that it was opened against. */
  hosting: Hosting;
  /** Every remote, with the one that a bare number means first. */
  remotes: Hosting[];
  /** The user works with that remote, unlike one that they added to look at somebody's fork. */
  isOwnRemote: boolean;
}

export async function identify(repo: Repository, written: string): Promise<PullIdentity> {
  const { number, page } = parseReference(written);
  const branches = await readBranches(repo);
  const remotes = await pullRequestRemotes(repo, branches);
  const hosting = page ? remoteOfPage(page, remotes) : remotes[0];
  if (!hosting || !(page || chooseRemote(branches, "pull-requests"))) throw noRemote(branches, "--from-pr");
  return { number, hosting, remotes, isOwnRemote: ownRemotes(branches).includes(hosting.name) };
}

/** Whether a branch was made for this pull request. Undefined if it was made for none of this number. */
export async function isBranchOf(repo: Repository, pull: PullIdentity, branch: string): Promise<boolean | undefined> {
  const setting = (key: string) => repo.git.ask(["config", `branch.${branch}.${key}`]);
  if ((await setting(PULL_REQUEST_KEY)) !== String(pull.number)) return undefined;
  return isSameSource(pull, await setting(PULL_REPOSITORY_KEY));
}

/** Whether the repository that a tree or branch recorded with this number is this pull request's. */
export function isSameSource({ hosting, remotes }: PullIdentity, recorded: string | undefined): boolean {
  return recordedRemote(remotes, recorded)?.repository === hosting.repository;
}

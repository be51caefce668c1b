// The settings that make a plain `git push` reach the pull request, or go nowhere.
import { branchRef } from "../../git/queries.ts";
import { FORK_KEY } from "../../git/remotes.ts";
import { PULL_REPOSITORY_KEY, PULL_REQUEST_KEY } from "../register/fork-remote.ts";
import { dashed } from "../tree/names.ts";
import type { Pull } from "./look-up.ts";

/** Git takes an unknown remote for a path, so it is one that no pull request can supply. Git's error shows it. */
export const NOWHERE = "/dev/null/this-checkout-is-review-only";

/** The settings under branch.NAME. `pushRemote` outranks a user's remote.pushDefault. */
export function pushSettings(pull: Pull, treeName: string): Record<string, string> {
  const { destination } = pull;
  if (destination.kind === "review") return reviewSettings(pull);
  const remote = destination.kind === "own" ? destination.remote : `rimz-fork-${dashed(treeName)}`;
  const fork = destination.kind === "fork" && { [FORK_KEY]: destination.remote.url };
  return { ...reviewSettings(pull), ...fork, remote, pushRemote: remote, merge: branchRef(destination.branch) };
}

export function reviewSettings({ number, hosting }: Pull): Record<string, string> {
  return { [PULL_REQUEST_KEY]: String(number), [PULL_REPOSITORY_KEY]: hosting.repository, pushRemote: NOWHERE };
}

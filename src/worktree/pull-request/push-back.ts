// The settings that make a plain `git push` reach the pull request, or go nowhere.
import { branchRef } from "../../git/queries.ts";
import { FORK_KEY, PULL_REQUEST_KEY } from "../register/fork-remote.ts";
import { dashed } from "../tree/names.ts";
import type { Pull } from "./look-up.ts";

/** Git takes an unknown remote for a path, so it is one that no pull request can supply. Git's error shows it. */
const NOWHERE = "/dev/null/this-checkout-is-review-only";

/** The settings under branch.NAME. `pushRemote` outranks a user's remote.pushDefault. */
export function pushSettings({ number, destination }: Pull, treeName: string): Record<string, string> {
  const label = { [PULL_REQUEST_KEY]: String(number) };
  if (destination.kind === "review") return reviewSettings({ number });
  const remote = destination.kind === "origin" ? "origin" : `rimz-fork-${dashed(treeName)}`;
  const fork = destination.kind === "fork" && { [FORK_KEY]: destination.remote.url };
  return { ...label, ...fork, remote, pushRemote: remote, merge: branchRef(destination.branch) };
}

export function reviewSettings({ number }: Pick<Pull, "number">): Record<string, string> {
  return { [PULL_REQUEST_KEY]: String(number), pushRemote: NOWHERE };
}

// Makes a plain `git push` reach the pull request. A fork's branch has another name here, and git maps one name to
// another only in a remote's refspec, so each such branch gets a remote of its own. The branch's settings are the
// record: they follow a rename, go with the branch, and come back with a restore. The remotes are derived from them.
import { readConfig } from "../../git/config.ts";
import { branchRef, commitOf, refsAt } from "../../git/queries.ts";
import type { Repository } from "../../git/repository.ts";
import { dashed } from "../names.ts";
import { listTrees } from "../trees.ts";
import { FETCHED_HEADS } from "./fetch.ts";
import type { Pull } from "./look-up.ts";

export const PULL_REQUEST_KEY = "rimz-pull-request";
const FORK_KEY = "rimz-fork";
/** Git takes an unknown remote for a path, so it is one that no pull request can supply. Git's error shows it. */
const NOWHERE = "/dev/null/this-checkout-is-review-only";

type Sections = Map<string, Record<string, string>>;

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

/** Gives a new or restored branch its fork's remote. The caller holds the repository's lock. */
export async function addForkRemote(
  { git }: Repository,
  branch: string,
  { [FORK_KEY]: url, [PULL_REQUEST_KEY]: number, remote, merge }: Record<string, string>,
): Promise<void> {
  if (!url || !remote || !merge) return;
  const tracking = merge.replace("refs/heads/", `refs/remotes/${remote}/`);
  const settings = {
    [FORK_KEY]: "true",
    url,
    fetch: `+${merge}:${tracking}`,
    push: `${branchRef(branch)}:${merge}`,
    tagOpt: "--no-tags",
    skipFetchAll: "true",
  };
  for (const [key, value] of Object.entries(settings)) await git.text(["config", `remote.${remote}.${key}`, value]);
  const head = await commitOf({ git }, `${FETCHED_HEADS}/${number}`);
  if (head) await git.text(["update-ref", tracking, head]);
}

/** Drops the remotes and fetched heads that no branch or tree needs. The caller holds the repository's lock. */
export async function dropPullRequestLeftovers(repo: Repository): Promise<void> {
  const [branches, remotes] = await Promise.all([sectionsOf(repo, "branch"), sectionsOf(repo, "remote")]);
  const used = new Set([...branches.values()].map(({ remote }) => remote));
  for (const [name, settings] of remotes)
    if (settings[FORK_KEY] && !used.has(name)) await repo.git.text(["remote", "remove", name]);

  const open = new Set(listTrees(repo).map(({ marker }) => `${FETCHED_HEADS}/${marker?.from_pr}`));
  for (const ref of (await refsAt(repo, FETCHED_HEADS)).keys())
    if (!open.has(ref)) await repo.git.text(["update-ref", "-d", ref]);
}

async function sectionsOf({ git }: Repository, kind: "branch" | "remote"): Promise<Sections> {
  const sections: Sections = new Map();
  for (const [setting, value] of await readConfig(git, `^${kind}\\.`, "--local")) {
    const [, name, key] = /^\w+\.(.+)\.([^.]+)$/.exec(setting) ?? [];
    if (name && key && value) sections.set(name, { ...sections.get(name), [key]: value });
  }
  return sections;
}

// A fork's branch has another name here, and git maps one name to another only in a remote's refspec, so each such
// branch gets a remote of its own. The branch's settings are the record: they follow a rename, go with the branch, and
// come back with a restore. The remotes are derived from them.
import { createHash } from "node:crypto";
import { readConfig } from "../../git/config.ts";
import { branchRef, commitOf, refsAt } from "../../git/queries.ts";
import { FORK_KEY } from "../../git/remotes.ts";
import type { Repository } from "../../git/repository.ts";
import { listTrees } from "../tree/trees.ts";

/** Fetched heads are kept apart from branches, where they could pass for work that is safe elsewhere. */
const FETCHED_HEADS = "refs/rimz/pull";

export function fetchedHeadRef(number: number | string, repository: string | undefined): string {
  const suffix = repository ? `-${createHash("sha256").update(repository).digest("hex").slice(0, 12)}` : "";
  return `${FETCHED_HEADS}/${number}${suffix}`;
}

export const PULL_REQUEST_KEY = "rimz-pull-request";

export const PULL_REPOSITORY_KEY = "rimz-pull-repository";

type Sections = Map<string, Record<string, string>>;

/** Gives a new or restored branch its fork's remote. The caller holds the repository's lock. */
export async function addForkRemote(
  { git }: Repository,
  branch: string,
  {
    [FORK_KEY]: url,
    [PULL_REQUEST_KEY]: number = "",
    [PULL_REPOSITORY_KEY]: repository,
    remote,
    merge,
  }: Record<string, string>,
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
  const head = await commitOf({ git }, fetchedHeadRef(number, repository));
  if (head) await git.text(["update-ref", tracking, head]);
}

/** Drops the remotes and fetched heads that no branch or tree needs. The caller holds the repository's lock. */
export async function dropPullRequestLeftovers(repo: Repository): Promise<void> {
  const [branches, remotes] = await Promise.all([sectionsOf(repo, "branch"), sectionsOf(repo, "remote")]);
  const used = new Set([...branches.values()].map(({ remote }) => remote));
  for (const [name, settings] of remotes)
    if (settings[FORK_KEY] && !used.has(name)) await repo.git.text(["remote", "remove", name]);

  const open = new Set(
    listTrees(repo).map(({ marker }) => fetchedHeadRef(marker?.from_pr ?? "", marker?.pr_repository)),
  );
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

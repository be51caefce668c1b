import { RimzError } from "../../base/errors.ts";
import { pullRequestRefs } from "../../forge/reference.ts";
import { readConfig } from "../../git/config.ts";
import { branchRef, commitOf, refsAt } from "../../git/queries.ts";
import { defaultBranchIn, NETWORK_TIMEOUT_MS, remoteRef } from "../../git/remotes.ts";
import { QUIET_FETCH } from "../register/fetch.ts";
import { fetchedHeadRef } from "../register/fork-remote.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";
import { isSameSource, type PullIdentity } from "./identity.ts";

export interface Head {
  commit: string;
  /** What brings it here, with its target and its branch. Empty under --no-fetch. */
  refspecs: string[];
  /** The commits at which the remote's own branches stand. */
  branchTips: string[];
  /** The remote's default branch, if it lacks the base that was expected. */
  otherBase?: string | undefined;
}

/** Asks the remote where the pull request's head is, and which of these branches it has. It changes nothing. */
export async function locateHead(
  context: Context,
  pull: PullIdentity,
  { base, own }: { base: string | undefined; own: string | null },
  { noFetch }: { noFetch?: boolean },
): Promise<Head> {
  const { number, hosting } = pull;
  const { name: remote } = hosting;
  const kept = fetchedHeadRef(number, hosting.repository);
  const places = pullRequestRefs(number);
  if (noFetch) {
    // These refs do not say which remote they came from.
    const unlabelled = isSameSource(pull, undefined) ? [fetchedHeadRef(number, undefined), ...places] : [];
    const here = await refsAt(context.repo, kept, ...unlabelled);
    const [commit] = [kept, ...unlabelled].flatMap((ref) => here.get(ref) ?? []);
    if (commit) return { commit, refspecs: [], branchTips: await knownBranchTips(context, remote) };
    throw new RimzError("NOT_FOUND", `pull request ${number} has not been fetched`, "leave out --no-fetch");
  }

  const listing = await reachRemote(context, pull, [
    "ls-remote",
    "--symref",
    remote,
    "HEAD",
    ...places,
    "refs/heads/*",
  ]);
  const offered = new Map(listing.split("\n").map((line) => [line.split("\t")[1], line.split("\t")[0]]));
  const place = places.find((ref) => offered.has(ref));
  const commit = place && offered.get(place);
  if (!commit) {
    throw new RimzError(
      "NOT_FOUND",
      `${remote} has no pull request ${number}: none of ${places.join(", ")} is there`,
      `check the number; if it was not opened against ${remote}, give the URL of its page, or its branch to --checkout`,
    );
  }
  const isOffered = (branch: string | null | undefined): branch is string => offered.has(branchRef(branch ?? ""));
  const otherBase = isOffered(base) ? undefined : defaultBranchIn(listing);
  const tracked = [...new Set([base, otherBase, own])].filter(isOffered);
  const refspecs = tracked.map((branch) => `+${branchRef(branch)}:${remoteRef(remote, branch)}`);
  const branchTips = [...offered].flatMap(([ref, tip]) => (ref?.startsWith("refs/heads/") && tip ? tip : []));
  return { commit, refspecs: [`+${place}:${kept}`, ...refspecs], branchTips, otherBase };
}

/** Some people fetch every pull request into refs/remotes, and those refs then prove nothing. */
async function knownBranchTips({ repo }: Context, remote: string): Promise<string[]> {
  const refspecs = (await readConfig(repo.git, "^remote\\.")).filter(([key]) => key === `remote.${remote}.fetch`);
  if (!refspecs.every(([, refspec]) => /^[+^]?refs\/(heads|tags)\//.test(refspec))) return [];
  return [...(await refsAt(repo, `refs/remotes/${remote}`)).values()];
}

/** Whether one of the remote's branches holds the head, as far as the commits that are here can tell. */
export async function isOnOwnBranch({ repo }: Context, { commit, branchTips }: Head): Promise<boolean> {
  if (branchTips.includes(commit)) return true;
  if (!(await commitOf(repo, commit))) return false;
  const input = [commit, ...branchTips.map((tip) => `^${tip}`), ""].join("\n");
  const args = ["rev-list", "--max-count=1", "--ignore-missing", "--missing=allow-any", "--stdin"];
  return (await repo.git.text(args, { input })) === "";
}

/** The head as fetched, which is newer than the located one if there has been a push in between. */
export async function fetchHead(context: Context, pull: PullIdentity, head: Head): Promise<Head> {
  if (head.refspecs.length === 0) return head;
  const { number, hosting } = pull;
  context.reporter.step(`fetching pull request ${number} from ${hosting.name}`);
  return withRepositoryLock(context.repo, async () => {
    await reachRemote(context, pull, [...QUIET_FETCH, hosting.name, ...head.refspecs]);
    return {
      ...head,
      commit: (await commitOf(context.repo, fetchedHeadRef(number, hosting.repository))) ?? head.commit,
    };
  });
}

async function reachRemote({ repo }: Context, { number, hosting }: PullIdentity, args: string[]): Promise<string> {
  const { status, stdout, stderr } = await repo.git.run(args, { timeoutMs: NETWORK_TIMEOUT_MS });
  if (status === 0) return stdout.toString();
  throw new RimzError(
    "FETCH_FAILED",
    `could not fetch pull request ${number} from ${hosting.name}: ${stderr}`,
    `check your connection and credentials: \`git fetch ${hosting.name}\` has to work without a prompt`,
  );
}

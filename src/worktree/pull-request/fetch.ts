import { RimzError } from "../../base/errors.ts";
import { pullRequestRefs } from "../../forge/reference.ts";
import { readConfig } from "../../git/config.ts";
import { branchRef, commitOf, refsAt } from "../../git/queries.ts";
import { NETWORK_TIMEOUT_MS } from "../register/base.ts";
import { FETCHED_HEADS } from "../register/fork-remote.ts";
import { type Context, withRepositoryLock } from "../tree/context.ts";

export interface Head {
  commit: string;
  /** What brings it here, with its target and its branch. Empty under --no-fetch. */
  refspecs: string[];
  /** The commits at which origin's own branches stand. */
  branchTips: string[];
}

const QUIETLY = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules"];

/** Asks origin where the pull request's head is, and which of `branches` it has. It changes nothing. */
export async function locateHead(
  context: Context,
  number: number,
  branches: string[],
  { noFetch }: { noFetch?: boolean },
): Promise<Head> {
  const kept = `${FETCHED_HEADS}/${number}`;
  const places = pullRequestRefs(number);
  if (noFetch) {
    const here = await refsAt(context.repo, kept, ...places);
    const [commit] = [kept, ...places].flatMap((ref) => here.get(ref) ?? []);
    if (commit) return { commit, refspecs: [], branchTips: await knownBranchTips(context) };
    throw new RimzError("NOT_FOUND", `pull request ${number} has not been fetched`, "leave out --no-fetch");
  }

  const listing = await reachOrigin(context, number, ["ls-remote", "origin", ...places, "refs/heads/*"]);
  const offered = new Map(listing.split("\n").map((line) => [line.split("\t")[1], line.split("\t")[0]]));
  const place = places.find((ref) => offered.has(ref));
  const commit = place && offered.get(place);
  if (!commit) {
    throw new RimzError(
      "NOT_FOUND",
      `origin has no pull request ${number}: neither ${places.join(" nor ")} is there`,
      "check the number, and that origin is the repository that it was opened against",
    );
  }
  const tracked = [...new Set(branches)].filter((branch) => offered.has(branchRef(branch)));
  const refspecs = tracked.map((branch) => `+${branchRef(branch)}:refs/remotes/origin/${branch}`);
  const branchTips = [...offered].flatMap(([ref, tip]) => (ref?.startsWith("refs/heads/") && tip ? tip : []));
  return { commit, refspecs: [`+${place}:${kept}`, ...refspecs], branchTips };
}

/** Some people fetch every pull request into refs/remotes/origin, and those refs then prove nothing. */
async function knownBranchTips({ repo }: Context): Promise<string[]> {
  const refspecs = await readConfig(repo.git, "^remote\\.origin\\.fetch$");
  if (!refspecs.every(([, refspec]) => /^[+^]?refs\/(heads|tags)\//.test(refspec))) return [];
  return [...(await refsAt(repo, "refs/remotes/origin")).values()];
}

/** Whether one of origin's branches holds the head, as far as the commits that are here can tell. */
export async function isOnOwnBranch({ repo }: Context, { commit, branchTips }: Head): Promise<boolean> {
  if (branchTips.includes(commit)) return true;
  if (!(await commitOf(repo, commit))) return false;
  const input = [commit, ...branchTips.map((tip) => `^${tip}`), ""].join("\n");
  const args = ["rev-list", "--max-count=1", "--ignore-missing", "--missing=allow-any", "--stdin"];
  return (await repo.git.text(args, { input })) === "";
}

/** The head as fetched, which is newer than the located one if there has been a push in between. */
export async function fetchHead(context: Context, number: number, head: Head): Promise<Head> {
  if (head.refspecs.length === 0) return head;
  context.reporter.step(`fetching pull request ${number}`);
  return withRepositoryLock(context.repo, async () => {
    await reachOrigin(context, number, ["fetch", ...QUIETLY, "origin", ...head.refspecs]);
    return { ...head, commit: (await commitOf(context.repo, `${FETCHED_HEADS}/${number}`)) ?? head.commit };
  });
}

async function reachOrigin({ repo }: Context, number: number, args: string[]): Promise<string> {
  const { status, stdout, stderr } = await repo.git.run(args, { timeoutMs: NETWORK_TIMEOUT_MS });
  if (status === 0) return stdout.toString();
  throw new RimzError(
    "FETCH_FAILED",
    `could not fetch pull request ${number} from origin: ${stderr}`,
    "check your connection and credentials: `git fetch origin` has to work without a prompt",
  );
}

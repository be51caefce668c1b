// Brings a remote's branches up to date here.
import { messageOf, RimzError } from "../../base/errors.ts";
import {
  type Branches,
  chooseRemote,
  findTrunk,
  isLocal,
  projectTrunkOf,
  readBranches,
  trunkOf,
} from "../../git/branches.ts";
import { branchRef, shortRef } from "../../git/queries.ts";
import { defaultBranchIn, NETWORK_TIMEOUT_MS, remoteRef, splitRemote } from "../../git/remotes.ts";
import { type Reading, withRepositoryLock } from "../tree/context.ts";
import { listTrees } from "../tree/trees.ts";

export const QUIET_FETCH = [
  "fetch",
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-auto-maintenance",
  "--no-recurse-submodules",
];

/** False if the remote has no such branch. */
export async function fetchBranch({ repo, reporter }: Reading, remote: string, branch: string): Promise<boolean> {
  reporter.step(`fetching ${remote}/${branch}`);
  const args = [...QUIET_FETCH, remote, `+${branchRef(branch)}:${remoteRef(remote, branch)}`];
  const { status, stderr } = await withRepositoryLock(repo, () =>
    repo.git.run(args, { timeoutMs: NETWORK_TIMEOUT_MS }),
  );
  if (status === 0 || stderr.includes("couldn't find remote ref")) return status === 0;
  throw fetchFailure(`${remote}/${branch}`, stderr);
}

/** Fetches the remote's default branch, which it may have changed since the clone, and makes that the trunk. */
export async function fetchTrunk(context: Reading, branches: Branches, remote: string): Promise<void> {
  const { repo, reporter } = context;
  const known = trunkOf(branches)?.name;
  const current = await askDefaultBranch(context, remote);
  if (current === undefined) {
    if (known !== undefined) await fetchBranch(context, remote, known);
    return;
  }
  const [head, ref] = [remoteRef(remote, "HEAD"), remoteRef(remote, current)];
  if (!(await fetchBranch(context, remote, current)) || branches.get(head)?.aliasOf === ref) return;
  await withRepositoryLock(repo, () => repo.git.text(["symbolic-ref", head, ref]));
  if (known !== undefined && known !== current)
    reporter.warn(`the default branch of ${remote} is ${current}, which is now the trunk in place of ${known}`);
}

/** Fetches the trunk, and the remote branches on which the trees' work is to land. */
export async function fetchTargets(context: Reading): Promise<void> {
  const branches = await readBranches(context.repo);
  const remote = chooseRemote(branches, "trunk");
  if (remote) await fetchTrunk(context, branches, remote);
  const project = projectTrunkOf(branches);
  // A remote called upstream may be a template that has long gone.
  const warn = (error: unknown) => context.reporter.warn(messageOf(error));
  if (project) await fetchBranch(context, project.remote, project.name).catch(warn);
  const targets = listTrees(context.repo).flatMap(({ marker }) => {
    const base = branches.get(marker?.base_full_ref ?? "");
    return base?.upstream ?? base?.ref ?? [];
  });
  const fetched = [(await findTrunk(context.repo))?.remote, project?.ref];
  for (const ref of new Set(targets)) {
    const { remote, branch } = splitRemote(branches.remotes, shortRef(ref));
    if (remote && !isLocal(ref) && !fetched.includes(ref)) await fetchBranch(context, remote, branch);
  }
}

/** Undefined if the remote names none, or if the user has told git to leave REMOTE/HEAD where they put it. */
async function askDefaultBranch({ repo, reporter }: Reading, remote: string): Promise<string | undefined> {
  if (/^(never|warn)/.test((await repo.git.ask(["config", `remote.${remote}.followRemoteHEAD`])) ?? "")) return;
  reporter.step(`asking ${remote} for its default branch`);
  const args = ["ls-remote", "--symref", remote, "HEAD"];
  const { status, stdout, stderr } = await repo.git.run(args, { timeoutMs: NETWORK_TIMEOUT_MS });
  if (status !== 0) throw fetchFailure(`from ${remote}`, stderr);
  return defaultBranchIn(stdout.toString());
}

function fetchFailure(what: string, stderr: string): RimzError {
  return new RimzError(
    "FETCH_FAILED",
    `could not fetch ${what}: ${stderr}`,
    "check your connection and credentials, or use the refs already here: pass --no-fetch, or leave out --fetch",
  );
}

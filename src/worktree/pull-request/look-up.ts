// Everything that is learnt about a pull request from the forge's CLI and from the remote.
import { RimzError, toRimzError } from "../../base/errors.ts";
import type { PullRequest } from "../../forge/cli.ts";
import { isSameRepository, labelOf, type Remote, siblingOf } from "../../forge/remote.ts";
import { readBranches, tracksNamesakeElsewhere, trunkOf } from "../../git/branches.ts";
import { branchRef, isWellFormedBranch } from "../../git/queries.ts";
import type { StartRequest } from "../register/start.ts";
import type { Context } from "../tree/context.ts";
import { fetchHead, type Head, isOnOwnBranch, locateHead } from "./fetch.ts";
import { identify, type PullIdentity } from "./identity.ts";

/** Where commits in the pull request's tree go on `git push`. */
export type Destination =
  | { kind: "own"; branch: string; remote: string }
  | { kind: "fork"; branch: string; remote: Remote; maintainersCanPush: boolean }
  | { kind: "review"; reason: string };

export interface Pull extends PullIdentity {
  head: Head;
  /** The branch that it asks to be merged into, if a CLI has named it. */
  target: string | undefined;
  /** Its branch, if that is in the repository itself, and a local branch of that name would stand for it. */
  ownBranch: string | null;
  /** It is from a fork or, where no CLI tells, its head is on none of the repository's own branches. */
  isStrangers: boolean;
  destination: Destination;
}

const PATIENCE_MS = 60_000;

export async function lookUp(context: Context, written: string, request: StartRequest): Promise<Pull> {
  const { repo, reporter } = context;
  const identity = await identify(repo, written);
  const { number, hosting, isOwnRemote } = identity;

  reporter.step(`looking up pull request ${number}`);
  const answer = await askForge(context, identity, request);
  const viewed = "pull" in answer ? answer.pull : undefined;
  // The names come from a stranger, and go into refspecs and arguments.
  const target = viewed && (await isWellFormedBranch(repo, viewed.target)) ? viewed.target : undefined;
  const source = viewed?.head && (await isWellFormedBranch(repo, viewed.head.branch)) ? viewed.head : null;
  const branches = await readBranches(repo);
  const inRepository = source && !source.fork ? source.branch : null;
  const isTaken = tracksNamesakeElsewhere(branches.get(branchRef(inRepository ?? "")), hosting.name);
  const ownBranch = isOwnRemote && !isTaken ? inRepository : null;

  // A CLI fails in the same way for a missing pull request as for a private one, so the remote is the judge of that.
  const wanted = { base: target ?? trunkOf(branches)?.name, own: ownBranch };
  const located = await locateHead(context, identity, wanted, request);
  if ("refusal" in answer) throw answer.refusal;

  const head = request.dryRun ? located : await fetchHead(context, identity, located);
  return {
    ...identity,
    head,
    target,
    ownBranch,
    isStrangers: !isOwnRemote || (source ? Boolean(source.fork) : !(await isOnOwnBranch(context, head))),
    destination:
      "pull" in answer
        ? destinationOf(identity, answer.remote, { ...answer.pull, head: source }, ownBranch)
        : review(answer.unasked),
  };
}

export function describeDestination(destination: Destination): string {
  if (destination.kind === "review") return `git push goes nowhere, because ${destination.reason}`;
  if (destination.kind === "own") return `to ${destination.branch} on ${destination.remote}`;
  const caveat = destination.maintainersCanPush ? "" : ", which does not take maintainers' pushes";
  return `to ${destination.branch} on ${labelOf(destination.remote)}${caveat}`;
}

async function askForge(
  { repo }: Context,
  { number, hosting }: PullIdentity,
  { branch, noFetch }: StartRequest,
): Promise<{ pull: PullRequest; remote: Remote } | { unasked: string } | { refusal: RimzError }> {
  if (branch !== undefined) return { unasked: "--branch asks for a review-only checkout" };
  if (!hosting.remote) return { unasked: `${hosting.name} is not on a forge` };
  if (hosting.kind === "unknown-host") return { unasked: `rimz knows no forge CLI for ${hosting.remote.host}` };
  if (hosting.kind === "not-installed") return { unasked: `${hosting.cli.program} is not installed` };
  if (noFetch) return { unasked: `--no-fetch keeps rimz from asking ${hosting.cli.program}` };
  try {
    const call = { remote: hosting.remote, name: hosting.name, cwd: repo.root, deadline: Date.now() + PATIENCE_MS };
    return { pull: await hosting.cli.view(call, number), remote: hosting.remote };
  } catch (error) {
    const { code, message, hint } = toRimzError(error);
    return { refusal: new RimzError(code, message, `${hint}, or pass --branch NAME for a review-only checkout`) };
  }
}

function destinationOf(
  { hosting, remotes }: PullIdentity,
  base: Remote,
  { state, head }: PullRequest,
  ownBranch: string | null,
): Destination {
  if (state !== "open") return review(`the pull request is ${state}`);
  if (!head) return review("the pull request has no branch that git can push to");
  const { branch, fork } = head;
  if (ownBranch !== null) return { kind: "own", branch, remote: hosting.name };
  if (!fork) return { kind: "fork", branch, remote: base, maintainersCanPush: true };
  const sibling = siblingOf(base, fork.path);
  if (!sibling) return review(`\`${fork.path}\` is not the path of a repository`);
  // People often read the project over https, and push to their own fork over ssh.
  const known = remotes.find(({ remote }) => remote && isSameRepository(remote, sibling));
  return { kind: "fork", branch, remote: known?.remote ?? sibling, maintainersCanPush: fork.maintainersCanPush };
}

function review(reason: string): Destination {
  return { kind: "review", reason };
}

// Everything that is learnt about a pull request from the forge's CLI and from origin.
import { RimzError, toRimzError } from "../../base/errors.ts";
import type { PullRequest } from "../../forge/cli.ts";
import { findOrigin, type Origin } from "../../forge/origin.ts";
import { pullRequestNumber } from "../../forge/reference.ts";
import { labelOf, type Remote, siblingOf } from "../../forge/remote.ts";
import { findTrunk } from "../../git/branches.ts";
import { isWellFormedBranch } from "../../git/queries.ts";
import type { StartRequest } from "../register/start.ts";
import type { Context } from "../tree/context.ts";
import { fetchHead, type Head, isOnOwnBranch, locateHead } from "./fetch.ts";

/** Where commits in the pull request's tree go on `git push`. */
export type Destination =
  | { kind: "origin"; branch: string }
  | { kind: "fork"; branch: string; remote: Remote; maintainersCanPush: boolean }
  | { kind: "review"; reason: string };

export interface Pull {
  number: number;
  head: Head;
  /** The branch that it asks to be merged into, if a CLI has named it. */
  target: string | undefined;
  /** Its branch, if that is one of origin's. */
  ownBranch: string | null;
  /** It is from a fork or, where no CLI tells, its head is on none of origin's branches. */
  isStrangers: boolean;
  destination: Destination;
}

const PATIENCE_MS = 60_000;

export async function lookUp(context: Context, written: string, request: StartRequest): Promise<Pull> {
  const { repo, reporter } = context;
  const origin = await findOrigin(repo);
  const number = pullRequestNumber(written, origin.remote);
  if (origin.kind === "none")
    throw new RimzError("NOT_FOUND", "there is no remote called origin to fetch from", "git remote add origin URL");

  reporter.step(`looking up pull request ${number}`);
  const answer = await askForge(context, origin, number, request);
  const viewed = "pull" in answer ? answer.pull : undefined;
  // The names come from a stranger, and go into refspecs and arguments.
  const target = viewed && (await isWellFormedBranch(repo, viewed.target)) ? viewed.target : undefined;
  const source = viewed?.head && (await isWellFormedBranch(repo, viewed.head.branch)) ? viewed.head : null;
  const ownBranch = source && !source.fork ? source.branch : null;

  // A CLI fails in the same way for a missing pull request as for a private one, so origin is the judge of that.
  const branches = [target ?? (await findTrunk(repo))?.name, ownBranch].flatMap((branch) => branch ?? []);
  const located = await locateHead(context, number, branches, request);
  if ("refusal" in answer) throw answer.refusal;

  const head = request.dryRun ? located : await fetchHead(context, number, located);
  return {
    number,
    head,
    target,
    ownBranch,
    isStrangers: source ? Boolean(source.fork) : !(await isOnOwnBranch(context, head)),
    destination:
      "pull" in answer ? destinationOf({ ...answer.pull, head: source }, answer.origin) : review(answer.unasked),
  };
}

export function describeDestination(destination: Destination): string {
  if (destination.kind === "review") return `git push goes nowhere, because ${destination.reason}`;
  if (destination.kind === "origin") return `to ${destination.branch} on origin`;
  const caveat = destination.maintainersCanPush ? "" : ", which does not take maintainers' pushes";
  return `to ${destination.branch} on ${labelOf(destination.remote)}${caveat}`;
}

async function askForge(
  { repo }: Context,
  origin: Origin,
  number: number,
  { branch, noFetch }: StartRequest,
): Promise<{ pull: PullRequest; origin: Remote } | { unasked: string } | { refusal: RimzError }> {
  if (branch !== undefined) return { unasked: "--branch asks for a review-only checkout" };
  if (!origin.remote) return { unasked: "origin is not on a forge" };
  if (origin.kind === "unknown-host") return { unasked: `rimz knows no forge CLI for ${origin.remote.host}` };
  if (origin.kind === "not-installed") return { unasked: `${origin.cli.program} is not installed` };
  if (noFetch) return { unasked: `--no-fetch keeps rimz from asking ${origin.cli.program}` };
  try {
    const call = { origin: origin.remote, cwd: repo.root, deadline: Date.now() + PATIENCE_MS };
    return { pull: await origin.cli.view(call, number), origin: origin.remote };
  } catch (error) {
    const { code, message, hint } = toRimzError(error);
    return { refusal: new RimzError(code, message, `${hint}, or pass --branch NAME for a review-only checkout`) };
  }
}

function destinationOf({ state, head }: PullRequest, origin: Remote): Destination {
  if (state !== "open") return review(`the pull request is ${state}`);
  if (!head) return review("the pull request has no branch that git can push to");
  const { branch, fork } = head;
  if (!fork) return { kind: "origin", branch };
  const remote = siblingOf(origin, fork.path);
  if (!remote) return review(`\`${fork.path}\` is not the path of a repository`);
  return { kind: "fork", branch, remote, maintainersCanPush: fork.maintainersCanPush };
}

function review(reason: string): Destination {
  return { kind: "review", reason };
}

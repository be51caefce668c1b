// Where a launch is aimed, found without changing anything.
import { basename } from "node:path";
import type { ResolvedLayout } from "../agents/resolved-layout.ts";
import { RimzError } from "../base/errors.ts";
import { isInside } from "../base/paths.ts";
import { type Reporter, silent } from "../base/reporter.ts";
import { shellLine } from "../base/text.ts";
import { realFolder } from "../base/working-folder.ts";
import { type Config, loadConfig } from "../config/load.ts";
import { gitDirOf } from "../git/checkout.ts";
import { findRepository, openRepository, type Repository } from "../git/repository.ts";
import { enclosingRoom, treeAround } from "../room/client.ts";
import type { Isolation } from "../sandbox/confine.ts";
import { configAround, purposeOf, recovered } from "../worktree/open.ts";
import { givenName } from "../worktree/register/plan.ts";
import type { Context } from "../worktree/tree/context.ts";
import { dashed } from "../worktree/tree/names.ts";
import { currentTree, readable, type Tree, treeNamed } from "../worktree/tree/trees.ts";
import { type LaunchRecord, readLaunches, shortDigest } from "./history/record.ts";
import { checkChannel, type LaunchRequest } from "./request.ts";

export interface LaunchContext {
  /** The root of the room that gets the panes. */
  room: string;
  directory: string;
  repo: Repository | undefined;
  /** The marked tree that is named, or stood in, if it exists already. */
  tree: Tree | undefined;
  /** Where its isolation is recorded, even if its marker cannot be read. */
  adminDir: string | undefined;
  /** Unknown until a tree that is still to be named has been made. */
  channel: string | undefined;
  /** What goes before a tree's name in its channel: nothing, unless the room is another repository's. */
  channelPrefix: string;
}

/** A launch that has passed every check that needs no tree. */
export interface CheckedLaunch {
  request: LaunchRequest;
  resolved: ResolvedLayout;
  context: LaunchContext;
  isolation: Isolation;
  config: Config;
  reporter: Reporter;
}

/** The repository that a launch is aimed at, recovered, and its settings. Only one that wants no tree can do without. */
export async function openIfRepository(
  { root, tree, fromPr, dryRun }: Pick<LaunchRequest, "root" | "tree" | "fromPr" | "dryRun">,
  reporter: Reporter,
): Promise<{ repo: Repository | undefined; config: Config }> {
  const repo = await (tree || fromPr !== undefined ? openRepository : findRepository)(realFolder(root));
  const config = await loadConfig(repo, reporter);
  return repo ? recovered({ repo, config, reporter }, purposeOf(dryRun)) : { repo, config };
}

/** A room has the keys and looks of its own repository, whichever one launches into it. */
export async function roomSettings(room: string, { repo, config }: { repo: Repository | undefined; config: Config }) {
  return (repo?.root === room ? config : await configAround(room, silent, { lenient: true })).room;
}

export async function findLaunchContext(
  request: Pick<LaunchRequest, "root" | "tree" | "channel" | "room">,
  known?: Repository,
): Promise<LaunchContext> {
  const directory = realFolder(request.root);
  const repo = known ?? (await findRepository(directory));
  const room = request.room ?? enclosingRoom() ?? repo?.root ?? directory;
  const asked = request.channel === undefined ? undefined : checkChannel(request.channel);
  const guest = repo && repo.root !== room ? guestName(room, repo) : undefined;
  const channelPrefix = guest === undefined ? "" : `${guest}:`;

  if (!request.tree || !repo) {
    const tree = repo && currentTree(repo);
    const linked = repo?.checkout !== undefined && repo.checkout !== repo.root ? basename(repo.checkout) : undefined;
    const name = tree?.name ?? (linked && channelWord(linked));
    const own = name ? channelPrefix + name : (guest ?? channelWord(repo?.name ?? basename(directory)));
    const adminDir = repo?.checkout && gitDirOf(repo.checkout);
    return { room, directory, repo, tree, adminDir, channelPrefix, channel: asked ?? (own || "root") };
  }

  const name = await givenName(repo, request.tree);
  const listed = name === undefined ? undefined : treeNamed(repo, name);
  return {
    room,
    directory,
    repo,
    tree: listed && readable(listed),
    adminDir: listed?.adminDir,
    channelPrefix,
    channel: asked ?? (name && channelPrefix + dashed(name)),
  };
}

export function isForeignChannel(channel: string): boolean {
  return channel.includes(":");
}

/** A pull request decides which tree the launch is aimed at. It is fetched here, but nothing is made or moved. */
export async function withPullRequest(
  request: LaunchRequest,
  repoContext: Context | undefined,
): Promise<LaunchRequest> {
  if (request.fromPr === undefined || !repoContext) return request;
  const { planPullRequest } = await import("../worktree/pull-request/plan.ts");
  const pullRequest = await planPullRequest(repoContext, request.fromPr, request.tree ?? {});
  return { ...request, tree: pullRequest.request, pullRequest };
}

/** Asks before opening a tree of one repository in the room of another. False if the user says no. */
export async function confirmRepository({ room, repo }: LaunchContext, request: LaunchRequest, reporter: Reporter) {
  if (!request.tree || !repo || repo.root === room || request.root !== undefined) return true;
  const both = `this room belongs to ${room}, but the tree would belong to ${repo.root}`;
  const consequence =
    "its panes open here, out of sight of that repository's own room, and the tree is reclaimed as usual after the last";
  if (reporter.confirm) return reporter.confirm(`${both};\n${consequence}. Go on?`);
  throw new RimzError(
    "NEEDS_CONFIRMATION",
    `${both}; ${consequence}`,
    `state your choice with ${shellLine(["--root", repo.root])} or ${shellLine(["--root", room])}`,
  );
}

/** What a repository goes by in another's room: its name, with a digest if the room knows another by that name. */
function guestName(room: string, { name, root }: Repository): string {
  const word = name.replace(/[^\p{L}\p{M}\p{N}._-]/gu, "-").slice(0, 40);
  const distinct = `${word}-${shortDigest(root).slice(0, 6)}`;
  const launches = readLaunches(room, silent);
  const under = (guest: string) => launches.filter(({ channel }) => channel.split(":")[0] === guest);
  const isAnothers = ({ tree, cwd }: LaunchRecord) =>
    tree ? tree.repo !== root : !isInside(root, cwd) && !treeAround(cwd);
  const isTaken = word === basename(room) || under(distinct).length > 0 || under(word).some(isAnothers);
  return isTaken ? distinct : word;
}

function channelWord(name: string): string {
  return name.replace(/[@#\s\p{Cc}]/gu, "-");
}

// Keeps the real and the private repository in step. Their working files are the same files, and are never touched.
// Every step can be repeated, so a sync that is killed half-way is finished by the next.
import { shortRef } from "../../git/queries.ts";
import type { TreePaths } from "../paths.ts";
import { importObjects } from "./objects.ts";
import { keepOtherRefs, otherRefsOf, passOnRefs, rescue } from "./other-refs.ts";
import {
  changeIndex,
  type Index,
  indexDigest,
  isSubmodule,
  moveTo,
  pathOf,
  privateGit,
  realGit,
  type RunGit,
  sameBranchState,
  SHARED_REFS,
  type Snapshot,
  takeSnapshot,
} from "./repo-access.ts";
import { requirePlainFiles, stampOf } from "./stamps.ts";
import { type BranchState, type SyncState, syncStateFormat, syncStatePath } from "./sync-state.ts";

interface SyncOptions {
  /** Whether a confined program may still be writing. */
  running: boolean;
  /** Git, run confined: the only safe way to change the private repository. Without it, the host's changes wait. */
  inside?: RunGit;
}

type Leader = "agent" | "host" | "neither";

/** Needs the isolation lock. Returns the refs under which commits beside the branch are kept, if there are any. */
export async function syncRepositories(tree: TreePaths, { running, inside }: SyncOptions): Promise<string | undefined> {
  let synced = syncStateFormat.read(syncStatePath(tree.adminDir));
  if (!synced) throw new Error(`${syncStatePath(tree.adminDir)} is missing`);
  const stamp = stampOf(tree);
  if (stamp === synced.stamp) return synced.hasKept ? synced.keptUnder : undefined;

  requirePlainFiles(tree);
  const git = realGit(tree);
  const lookInside = () => takeSnapshot(privateGit(tree), [...SHARED_REFS, "refs/stash"]);
  const [real, before] = await Promise.all([takeSnapshot(git, [...SHARED_REFS, synced.keptUnder]), lookInside()]);
  const hosts = realBranchState(real, synced.position.branch);
  if (!hosts) throw new Error("the tree's HEAD is on no commit");
  const renamed = renameBetween(synced.position, hosts, real);
  if (renamed && inside) {
    // In one step, so that the agent is never without a branch. Git ends by failing at the read-only config.
    await inside(["branch", "--move", "--", shortRef(renamed.from), shortRef(renamed.to)]).catch(() => {});
  }
  const own = renamed && inside ? await lookInside() : before;
  if (renamed && !own.refs.has(renamed.from) && own.refs.has(renamed.to))
    synced = { ...synced, position: { ...synced.position, branch: renamed.to } };
  const agents = privateBranchState(own, synced.position);
  // Until the new name has gone in, the agent's commits come out under it.
  const isAhead = renamed && agents.branch === renamed.from && agents.tip !== hosts.tip;
  const index = running ? withoutNewSubmodules(own.index, real.index) : own.index;
  const others = await otherRefsOf(privateGit(tree), own, synced);

  const known = commitsOf(hosts);
  const unkept = [...others].filter(([ref, id]) => real.refs.get(ref) !== id).map(([, id]) => id);
  const moved = commitsOf(agents).filter((id) => !known.includes(id));
  await importObjects(tree, [...moved, ...unkept, ...blobsOnlyIn(index, real.index)], known);

  const leader = isAhead ? "agent" : await leaderOf(git, synced.position, hosts, agents);
  const indexLeader = leader === "neither" ? indexLeaderOf(synced, real.index, index) : leader;
  const overruled = leader === "host" ? overruledCommits(synced, own, hosts, agents) : [];
  await rescue(git, synced, overruled);
  const hasKept = (await keepOtherRefs(git, real, synced, others)) || overruled.length > 0;
  // The index goes first. A commit made on the new HEAD with the old index would undo the other side's.
  if (indexLeader === "agent") await changeIndex(git, real.index, index);
  if (leader === "agent") await moveTo(git, real, isAhead ? { ...agents, branch: hosts.branch } : agents);

  const passed = await passOnRefs(inside, { real, own, synced, branch: hosts.branch });
  if (inside && indexLeader === "host") await changeIndex(inside, index, real.index);
  if (inside && leader === "host") await moveTo(inside, own, hosts);

  const waits = (side: Leader) => side === "host" && !inside;
  const position = waits(leader) ? synced.position : leader === "agent" ? agents : hosts;
  const isComplete = !isAhead && !waits(indexLeader) && passed.isComplete && index.length === own.index.length;
  syncStateFormat.write(syncStatePath(tree.adminDir), {
    position,
    index: waits(indexLeader) ? synced.index : indexDigest(indexLeader === "agent" ? index : real.index),
    given: { ...passed.given, ...(position.branch && position.tip && { [position.branch]: position.tip }) },
    keptUnder: synced.keptUnder,
    hasKept,
    stamp: isComplete ? stamp : "",
  });
  return hasKept ? synced.keptUnder : undefined;
}

/** The tree's branch is the one that the host has checked out, or had before HEAD was detached. */
export function realBranchState({ head, refs }: Snapshot, lastBranch: string | null): BranchState | undefined {
  if (!head) return undefined;
  const branch = head.branch ?? lastBranch;
  const tip = (branch && refs.get(branch)) ?? null;
  return { branch: tip ? branch : null, tip, detached: head.branch && tip ? null : head.commit };
}

/** The host's branch has another name, and has not moved. */
function renameBetween(synced: BranchState, hosts: BranchState, real: Snapshot) {
  const [from, to] = [synced.branch, hosts.branch];
  return from && to && !real.refs.has(from) && hosts.tip === synced.tip ? { from, to } : undefined;
}

/** To the host, any other branch that the agent switches to is a detached HEAD. Deleting the branch changes nothing. */
function privateBranchState({ head, refs }: Snapshot, synced: BranchState): BranchState {
  const { branch } = synced;
  const tip = (branch && refs.get(branch)) ?? synced.tip;
  if (!head) return { ...synced, tip };
  return { branch, tip, detached: branch && head.branch === branch ? null : head.commit };
}

/** When both have moved, the host wins unless the agent has only built on it. */
async function leaderOf(git: RunGit, synced: BranchState, hosts: BranchState, agents: BranchState): Promise<Leader> {
  if (sameBranchState(hosts, agents)) return "neither";
  if (sameBranchState(hosts, synced)) return "agent";
  if (agents.tip === synced.tip || hosts.branch !== agents.branch || hosts.detached) return "host";
  const lacking = await git(["rev-list", "-1", `${agents.tip}..${hosts.tip}`, "--"]);
  return lacking.length === 0 ? "agent" : "host";
}

function indexLeaderOf(synced: SyncState, hosts: Index, agents: Index): Leader {
  if (indexDigest(agents) !== synced.index) return "agent";
  return indexDigest(hosts) === synced.index ? "neither" : "host";
}

/** The agent's commits that following the host would leave on no ref. */
function overruledCommits(synced: SyncState, own: Snapshot, hosts: BranchState, agents: BranchState): string[] {
  const namesake = hosts.branch && own.refs.get(hosts.branch);
  const safe = [...commitsOf(synced.position), ...commitsOf(hosts), hosts.branch && synced.given[hosts.branch]];
  return [...commitsOf(agents), ...(namesake ? [namesake] : [])].filter((id) => !safe.includes(id));
}

/** `git status` runs git inside every submodule that the index lists, under that submodule's own config. */
function withoutNewSubmodules(index: Index, trusted: Index): Index {
  const known = new Set(trusted.filter(isSubmodule).map(pathOf));
  return index.filter((entry) => !isSubmodule(entry) || known.has(pathOf(entry)));
}

function blobsOnlyIn(index: Index, other: Index): string[] {
  const known = new Set(other);
  return index.filter((entry) => !known.has(entry) && !isSubmodule(entry)).map((entry) => entry.split(" ")[1] ?? "");
}

function commitsOf({ tip, detached }: BranchState): string[] {
  return [tip, detached].filter((id) => id !== null);
}

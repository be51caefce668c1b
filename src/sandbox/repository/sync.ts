// Keeps the real and the private repository in step. Their working files are the same files, and are never touched.
// Every step can be repeated, so a sync that is killed half-way is finished by the next.
import type { TreeSite } from "../site.ts";
import { type Agreement, agreementFormat, agreementPath, type Position } from "./agreement.ts";
import { requirePlainFiles, stampOf } from "./files.ts";
import { importObjects } from "./objects.ts";
import { keepSideRefs, passOnRefs, rescue, sideRefsOf } from "./side-refs.ts";
import {
  changeIndex,
  type Git,
  type Index,
  indexDigest,
  isSubmodule,
  look,
  moveTo,
  pathOf,
  privateGit,
  realGit,
  samePosition,
  SHARED_REFS,
  type View,
} from "./sides.ts";

interface SyncOptions {
  /** Whether a confined program may still be writing. */
  running: boolean;
  /** Git, run confined: the only safe way to change the private repository. Without it, the host's changes wait. */
  inside?: Git;
}

type Leader = "agent" | "host" | "neither";

/** Needs the isolation lock. Returns the refs under which commits beside the branch are kept, if there are any. */
export async function syncRepositories(site: TreeSite, { running, inside }: SyncOptions): Promise<string | undefined> {
  const agreed = agreementFormat.read(agreementPath(site.adminDir));
  if (!agreed) throw new Error(`${agreementPath(site.adminDir)} is missing`);
  const stamp = stampOf(site);
  if (stamp === agreed.stamp) return agreed.hasKept ? agreed.keptUnder : undefined;

  requirePlainFiles(site);
  const git = realGit(site);
  const [real, own] = await Promise.all([
    look(git, [...SHARED_REFS, agreed.keptUnder]),
    look(privateGit(site), [...SHARED_REFS, "refs/stash"]),
  ]);
  const hosts = realPosition(real, agreed.position.branch);
  if (!hosts) throw new Error("the tree's HEAD is on no commit");
  const agents = privatePosition(own, agreed.position);
  const index = running ? withoutNewSubmodules(own.index, real.index) : own.index;
  const side = await sideRefsOf(privateGit(site), own, agreed);

  const known = commitsOf(hosts);
  const unkept = [...side].filter(([ref, id]) => real.refs.get(ref) !== id).map(([, id]) => id);
  const moved = commitsOf(agents).filter((id) => !known.includes(id));
  await importObjects(site, [...moved, ...unkept, ...blobsOnlyIn(index, real.index)], known);

  const leader = await leaderOf(git, agreed.position, hosts, agents);
  const indexLeader = leader === "neither" ? indexLeaderOf(agreed, real.index, index) : leader;
  const overruled = leader === "host" ? overruledCommits(agreed, own, hosts, agents) : [];
  await rescue(git, agreed, overruled);
  const hasKept = (await keepSideRefs(git, real, agreed, side)) || overruled.length > 0;
  // The index goes first. A commit made on the new HEAD with the old index would undo the other side's.
  if (indexLeader === "agent") await changeIndex(git, real.index, index);
  if (leader === "agent") await moveTo(git, real, agents);

  const passed = await passOnRefs(inside, { real, own, agreed, branch: hosts.branch });
  if (inside && indexLeader === "host") await changeIndex(inside, index, real.index);
  if (inside && leader === "host") await moveTo(inside, own, hosts);

  const waits = (side: Leader) => side === "host" && !inside;
  const position = waits(leader) ? agreed.position : leader === "agent" ? agents : hosts;
  const isComplete = !waits(indexLeader) && passed.isComplete && index.length === own.index.length;
  agreementFormat.write(agreementPath(site.adminDir), {
    position,
    index: waits(indexLeader) ? agreed.index : indexDigest(indexLeader === "agent" ? index : real.index),
    given: { ...passed.given, ...(position.branch && position.tip && { [position.branch]: position.tip }) },
    keptUnder: agreed.keptUnder,
    hasKept,
    stamp: isComplete ? stamp : "",
  });
  return hasKept ? agreed.keptUnder : undefined;
}

/** The tree's branch is the one that the host has checked out, or had before HEAD was detached. */
export function realPosition({ head, refs }: View, lastBranch: string | null): Position | undefined {
  if (!head) return undefined;
  const branch = head.branch ?? lastBranch;
  const tip = (branch && refs.get(branch)) ?? null;
  return { branch: tip ? branch : null, tip, detached: head.branch && tip ? null : head.commit };
}

/** To the host, any other branch that the agent switches to is a detached HEAD. Deleting the branch changes nothing. */
function privatePosition({ head, refs }: View, agreed: Position): Position {
  const { branch } = agreed;
  const tip = (branch && refs.get(branch)) ?? agreed.tip;
  if (!head) return { ...agreed, tip };
  return { branch, tip, detached: branch && head.branch === branch ? null : head.commit };
}

/** When both have moved, the host wins unless the agent has only built on it. */
async function leaderOf(git: Git, agreed: Position, hosts: Position, agents: Position): Promise<Leader> {
  if (samePosition(hosts, agents)) return "neither";
  if (samePosition(hosts, agreed)) return "agent";
  if (agents.tip === agreed.tip || hosts.branch !== agents.branch || hosts.detached) return "host";
  const lacking = await git(["rev-list", "-1", `${agents.tip}..${hosts.tip}`, "--"]);
  return lacking.length === 0 ? "agent" : "host";
}

function indexLeaderOf(agreed: Agreement, hosts: Index, agents: Index): Leader {
  if (indexDigest(agents) !== agreed.index) return "agent";
  return indexDigest(hosts) === agreed.index ? "neither" : "host";
}

/** The agent's commits that following the host would leave on no ref. */
function overruledCommits(agreed: Agreement, own: View, hosts: Position, agents: Position): string[] {
  const namesake = hosts.branch && own.refs.get(hosts.branch);
  const safe = [...commitsOf(agreed.position), ...commitsOf(hosts), hosts.branch && agreed.given[hosts.branch]];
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

function commitsOf({ tip, detached }: Position): string[] {
  return [tip, detached].filter((id) => id !== null);
}

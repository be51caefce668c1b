// What landing needs of the room: who is at work in a tree, closing its panes, and a word to its agent.
import { randomUUID } from "node:crypto";
import { hasCode } from "../base/errors.ts";
import { ownLineage } from "../base/processes.ts";
import { connect, enclosingRoom, listPanes } from "../room/client.ts";
import { addressOf } from "../room/model/address.ts";
import { type PaneInfo, TASK_MEMBER } from "../room/protocol.ts";
import { assessTrees } from "../worktree/gate/assess.ts";
import type { TreeReport } from "../worktree/gate/report.ts";
import type { Context } from "../worktree/tree/context.ts";
import { recordedHolders } from "../worktree/tree/holders.ts";
import { listTrees, type Tree } from "../worktree/tree/trees.ts";

export type RoomPane = PaneInfo & { room: string };

/** Those of the repository's room, and of the one that the caller is in. */
export async function panesOf({ repo }: Context): Promise<RoomPane[]> {
  const rooms = [...new Set([repo.root, enclosingRoom() ?? repo.root])];
  const lists = rooms.map(async (room) => (await listPanes(room)).map((pane) => ({ ...pane, room })));
  return (await Promise.all(lists)).flat();
}

export function panesIn({ path }: Tree, panes: RoomPane[]): RoomPane[] {
  return panes.filter(({ tree }) => tree?.path === path);
}

/** Such as `@claude#auth is working`. A run with no pane, or a pane of a room that was not asked, counts as working. */
export function whoIsBusy(tree: Tree, panes: RoomPane[]): string | undefined {
  const own = panesIn(tree, panes);
  const agent = own.find(({ agent, status }) => agent && (status === "working" || status === "blocked"));
  if (agent) return `${addressOf(agent)} is ${agent.status}`;
  const callers = ownLineage();
  // A task's pane has no agent to ask, and the task holds its tree as a run for as long as it works.
  const unasked = recordedHolders(tree.adminDir).find(({ pid, kind }) => {
    const pane = own.find((pane) => pane.pid === pid);
    return kind && !callers.has(pid) && (!pane || (pane.member === TASK_MEMBER && kind === "run"));
  });
  return unasked && `${unasked.label} is running there`;
}

/** Whether only panes keep the tree, none of which is at work or is the caller's own. */
export function isHeldByIdlePanes(tree: Tree, { keeps, holders, empty }: TreeReport, panes: RoomPane[]): boolean {
  const own = panesIn(tree, panes);
  const callers = ownLineage();
  const arePanes = holders.every(({ pid }) => own.some((pane) => pane.pid === pid) && !callers.has(pid));
  const isOnlyHeld = keeps.length > 0 && keeps.every(({ reason }) => reason === "in-use");
  return !empty && isOnlyHeld && own.length > 0 && arePanes && !whoIsBusy(tree, panes);
}

/** The caller reclaims the tree, and so can tell what became of it. */
export async function closePanes(tree: Tree, panes: RoomPane[]): Promise<void> {
  const batch = randomUUID();
  const closings = panesIn(tree, panes).map(async ({ room: root, id }) => {
    using room = await connect(root);
    await room?.request("pane.close", { address: id, batch, keepTree: true }).catch((error: unknown) => {
      if (!hasCode(error, "NOT_FOUND")) throw error;
    });
  });
  await Promise.all(closings);
}

/** `sweep --close`. Returns the trees whose panes were closed, or on a dry run would be. */
export async function closeLandedPanes(context: Context, { dryRun = false, mayFetch = false } = {}): Promise<string[]> {
  const opened = await panesOf(context);
  const held = listTrees(context.repo).flatMap((tree) =>
    tree.marker && !tree.marker.pool && panesIn(tree, opened).length > 0 ? tree : [],
  );
  const assessments = await assessTrees(context, held, { mayFetch });
  // An agent may have set to work during the assessment.
  const panes = await panesOf(context);
  const idle = assessments.filter(({ tree, report }) => isHeldByIdlePanes(tree, report, panes));
  if (!dryRun) await Promise.all(idle.map(({ tree }) => closePanes(tree, panes)));
  return idle.map(({ tree }) => tree.name);
}

/** The leader of the tree's team, or else its first live agent. */
function leaderOf(tree: Tree, panes: RoomPane[]): RoomPane | undefined {
  const live = panesIn(tree, panes).filter(({ agent, status }) => agent && status !== "exited");
  return live.find(({ agent }) => agent?.leads) ?? live[0];
}

/** The address of each tree's leader, by the tree's name. It is only for advice, so a room that fails has none. */
export async function leadersByTree(context: Context): Promise<Map<string, string>> {
  const panes = await panesOf(context).catch(() => []);
  return new Map(
    listTrees(context.repo).flatMap((tree) => {
      const leader = tree.marker && leaderOf(tree, panes);
      return leader ? [[tree.name, addressOf(leader)] as const] : [];
    }),
  );
}

/** Sends `text` to the tree's leader. Returns its address, if there is one. */
export async function tellAgent(tree: Tree, panes: RoomPane[], text: string): Promise<string | undefined> {
  const agent = leaderOf(tree, panes);
  using room = agent && (await connect(agent.room));
  if (!agent || !room) return undefined;
  await room.request("message.send", { address: agent.id, text });
  return addressOf(agent);
}

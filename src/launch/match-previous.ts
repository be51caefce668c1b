// Ties a launch to the ones before it: which tab it is, who comes back, and what is remembered afterwards.
import { folderOf } from "../agents/conversation.ts";
import { entryAt } from "../base/files.ts";
import type { PaneInfo } from "../room/protocol.ts";
import { agentHome } from "../sandbox/paths.ts";
import {
  belongsTo,
  forgetLaunch,
  type LaunchRecord,
  readLaunches,
  saveLaunch,
  shortDigest,
  supersedes,
} from "./history/record.ts";
import type { CheckedLaunch } from "./launch-context.ts";
import { type PaneCommand, paneCommands, savedMember } from "./pane-commands.ts";
import type { Workspace } from "./workspace.ts";

export interface Match {
  commands: PaneCommand[];
  record: LaunchRecord;
  /** The record of the tab that this launch goes on with. */
  previous: LaunchRecord | undefined;
  /** The earlier launches that this one replaces. */
  replaced: LaunchRecord[];
}

type Whereabouts = Pick<Workspace, "channel" | "cwd" | "tree">;

/** `open` are the room's panes at this moment. */
export function matchPrevious(launch: CheckedLaunch, workspace: Whereabouts, open: PaneInfo[]): Match {
  const { request, resolved, context, reporter } = launch;
  const { channel, cwd, tree } = workspace;
  const neighbours = open.filter((pane) => pane.channel === channel);
  const isOpen = (key: string) => neighbours.some((pane) => pane.key === key);
  const key = request.key ?? keyOf(launch, workspace, isOpen);

  const earlier = readLaunches(context.room, reporter, channel).filter((past) => belongsTo(past, tree));
  const isSameTab = request.key !== undefined || isOpen(key);
  const own = earlier.find((past) => past.key === key && (request.resume || isSameTab));
  const closed = earlier.filter((past) => !isOpen(past.key)).reverse();
  const borrowed = request.resume ? closed.filter((past) => past.cwd === cwd) : [];
  const others = neighbours.filter((pane) => pane.key !== key || pane.member === null);
  // Two agents writing to one conversation would garble it.
  const busy = earlier.flatMap((past) =>
    past.members.filter(({ handle }) =>
      others.some((pane) => pane.agent && pane.key === past.key && pane.handle === handle),
    ),
  );

  const model = request.model ?? own?.model ?? undefined;
  const args = request.args.length > 0 ? request.args : (own?.args ?? []);
  const commands = paneCommands(resolved, {
    ...request,
    model,
    args,
    channel,
    taken: others.map(({ handle }) => handle),
    staying: neighbours.filter((pane) => pane.key === key && pane.status !== "exited").map(({ handle }) => handle),
    returning: (own && isSameTab ? [own] : borrowed)
      .flatMap(({ members }) => members)
      .filter((member) => !busy.some((other) => other.conversation.id === member.conversation.id)),
    homeOf: (kind) => tree && agentHome(tree.adminDir, kind),
    isConfined: launch.isolation.mode !== "host",
  });

  const record = {
    key,
    channel,
    spec: request.spec,
    model: model ?? null,
    args,
    headless: Boolean(request.headless),
    cwd,
    unconfined: request.isolation.mode === "host" || undefined,
    tree: tree ? { name: tree.name, id: tree.marker.id, repo: context.repo?.root } : null,
    members: commands.map(savedMember),
    launchedAt: own && isSameTab ? own.launchedAt : new Date().toISOString(),
  };
  // Reopening a recorded launch, or a passing headless run, must not cost another its place.
  const replaces = request.key === undefined && !request.headless;
  const replaced = replaces ? closed.filter((past) => supersedes(record, past)) : [];
  const former = tree ? [...replaced, ...earlier.filter((past) => past.key === key)] : [];
  return {
    commands,
    record: { ...record, formerConversations: foldersLeftBy(former, commands) },
    previous: own,
    replaced,
  };
}

/** The conversations of `launches` that have a folder and that no pane continues. */
function foldersLeftBy(launches: LaunchRecord[], commands: PaneCommand[]): string[] {
  const ids = launches.flatMap(({ members, formerConversations = [] }) => [
    ...formerConversations,
    ...members.map(({ conversation }) => conversation.id),
  ]);
  const isContinued = (id: string) => commands.some(({ conversation }) => conversation.id === id);
  return [...new Set(ids)].filter((id) => !isContinued(id) && entryAt(folderOf({ id })));
}

export function recordLaunch({ context }: CheckedLaunch, { record, replaced }: Match): void {
  saveLaunch(context.room, record);
  for (const past of replaced) forgetLaunch(context.room, past);
}

/** A team, or a layout in a tree, has one tab however often it is launched. Anything else gets another each time. */
function keyOf(
  { request, resolved, context }: CheckedLaunch,
  { tree }: Whereabouts,
  isOpen: (key: string) => boolean,
): string {
  const key = `${request.spec.replace(/\s/g, "")}@${shortDigest(tree?.path ?? context.repo?.checkout ?? context.directory)}`;
  if (request.headless) return `${key}~headless`;
  if (request.tree || resolved.teams.length > 0) return key;
  let another = key;
  for (let count = 2; isOpen(another); count++) another = `${key}~${count}`;
  return another;
}

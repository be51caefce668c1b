// The status of every repository of this machine.
import { listeningPorts } from "../base/listening-ports.ts";
import { PORTS_PER_TREE } from "../base/ports.ts";
import { pick } from "../base/records.ts";
import { shellLine } from "../base/text.ts";
import type { PaneInfo } from "../room/protocol.ts";
import { leased } from "../worktree/gate/reasons.ts";
import { refreshPullRequests } from "../worktree/pull-request/refresh.ts";
import type { Context } from "../worktree/tree/context.ts";
import { recordedHolders } from "../worktree/tree/holders.ts";
import { type Agent, agentsAtWork, isBusy, type PlacedAgent } from "./agents.ts";
import { changesOf } from "./change.ts";
import { nextForAgents, nextForTree } from "./next.ts";
import { joinReports, type Report, type Row, type Unreachable } from "./report.ts";
import { askRooms, openRepositories, reasonOf, within } from "./sources.ts";
import { type StagedTree, stagesOf } from "./stages.ts";
import { taskRows } from "./tasks.ts";

/** For a repository that has answered, and may only be large. */
const READING_PATIENCE_MS = 20_000;

export async function statusHere({ fetch = false } = {}): Promise<Report> {
  const opened = openRepositories();
  const [repositories, forges, rooms, ports] = await Promise.all([
    opened,
    fetch ? askForges(opened) : [],
    askRooms(),
    listeningPorts(),
  ]);
  const agents = agentsAtWork(rooms.panes);
  const heard = rooms.unreachable.length > 0 ? rooms.panes : undefined;
  const reports = await Promise.all(
    repositories.contexts.map((context) =>
      within(READING_PATIENCE_MS, rowsOf(context, agents, ports, heard), "its trees take too long to read").then(
        (trees): Partial<Report> => ({ trees, ...taskRows(context) }),
        (error: unknown): Partial<Report> => ({ unreachable: [failure(context, error)] }),
      ),
    ),
  );
  const shown = new Set(reports.flatMap(({ trees = [] }) => trees.map(({ path }) => path)));
  const outside = rowsOutside(agents.filter(({ tree }) => !shown.has(tree)));
  return joinReports([...reports, { outside }, repositories, rooms, { unreachable: forges }]);
}

/** Asks each repository's forge, and returns those that did not answer. */
export async function askForges(opened = openRepositories()): Promise<Unreachable[]> {
  const asked = (await opened).contexts.map((context) =>
    refreshPullRequests(context).then(
      () => [],
      (error: unknown) => failure(context, error),
    ),
  );
  return (await Promise.all(asked)).flat();
}

function failure({ repo }: Context, error: unknown): Unreachable {
  return { host: null, repo: repo.root, reason: reasonOf(error) };
}

/** `heard` is given if a room is silent, and holds the panes of the others. */
async function rowsOf(context: Context, agents: PlacedAgent[], ports: Set<number>, heard: PaneInfo[] | undefined) {
  const { root } = context.repo;
  const trees = (await stagesOf(context, agents)).filter((staged) => !isSpareSlot(staged));
  const changes = await changesOf(context.repo, trees);
  return trees.map((staged, index): Row => {
    const { name, path, marker } = staged.tree;
    const first = marker?.port;
    const block = first ? Array.from({ length: PORTS_PER_TREE }, (_, offset) => first + offset) : [];
    return {
      host: null,
      repo: root,
      name,
      ...pick(staged, "stage", "prompt"),
      agents: [...staged.agents.map(shownOf), ...(heard ? unheardAgents(staged, heard) : [])],
      path,
      ...pick(staged, "branch", "dirty", "check", "pr"),
      change: changes[index] ?? null,
      port: block.find((port) => ports.has(port)) ?? null,
      next: nextForTree(root, staged),
    };
  });
}

function isSpareSlot({ tree, stage, agents }: StagedTree): boolean {
  return Boolean(tree.marker?.pool) && stage === "empty" && agents.length === 0 && !leased(tree).lease;
}

/** A pane holds its tree under its address, which tells of it even when its room does not. */
function unheardAgents({ tree }: StagedTree, heard: PaneInfo[]): Agent[] {
  return recordedHolders(tree.adminDir).flatMap(({ label, kind }) => {
    const handle = kind === "pane" && /^@([^#]+)/.exec(label)?.[1];
    if (!handle || heard.some((pane) => pane.handle === handle && pane.tree?.path === tree.path)) return [];
    return { handle, status: "unknown", reason: null, since: null, address: null, room: null };
  });
}

function rowsOutside(agents: PlacedAgent[]): Row[] {
  const isBeside = (one: PlacedAgent) => (other: PlacedAgent) =>
    one.root === other.root && one.channel === other.channel;
  const leaders = agents.filter((agent) => agents.find(isBeside(agent)) === agent);
  return leaders.map((leader) => {
    const { root, channel, status } = leader;
    const own = agents.filter(isBeside(leader));
    return {
      host: null,
      repo: root,
      name: channel,
      stage: isBusy(status) ? status : "idle",
      prompt: own.find(({ prompt }) => prompt)?.prompt ?? null,
      agents: own.map(shownOf),
      path: null,
      branch: null,
      dirty: false,
      check: null,
      pr: null,
      change: null,
      port: null,
      next: nextForAgents(own) ?? shellLine(["rimz", "status", "--watch", "--root", root]),
    };
  });
}

function shownOf(agent: PlacedAgent): Agent {
  return pick(agent, "handle", "status", "reason", "since", "address", "room");
}

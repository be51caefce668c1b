// Starting a swarm: check everything, then give each candidate a tree and a pane. The pane's program launches the agent.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { commandLine } from "../agents/argv.ts";
import { loadCatalog } from "../agents/catalog.ts";
import { newConversation } from "../agents/conversation.ts";
import { requireInstalled, userShell } from "../agents/programs.ts";
import { parseDuration } from "../base/duration.ts";
import { messageOf, RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import { ownProgram } from "../base/paths.ts";
import { identify, type ProcessId, thisProcess } from "../base/processes.ts";
import { roomSettings } from "../launch/launch-context.ts";
import { treeSpecOf } from "../launch/workspace.ts";
import { ensure, findRoomRoot, type RoomClient } from "../room/client.ts";
import { chooseIsolation, type IsolationFlags } from "../sandbox/choice.ts";
import { prepareIsolation } from "../sandbox/preflight.ts";
import { unattendedMember } from "../tasks/unattended.ts";
import { enterTree } from "../worktree/create/enter.ts";
import { resolveBase } from "../worktree/register/base.ts";
import { requireFreeBranch } from "../worktree/register/start.ts";
import { programFor } from "../worktree/run-command.ts";
import type { Context } from "../worktree/tree/context.ts";
import { scaffoldingOfNewTree } from "./candidate/scaffolding.ts";
import {
  type Candidate,
  type Race,
  swarmPath,
  treeNameOf,
  updateCandidate,
  updateRace,
  withSwarmLock,
} from "./records.ts";

export interface SwarmRequest {
  prompt: string;
  agents: string[];
  /** As it was written. By default, one for each agent. */
  count?: string | undefined;
  testCommand: string;
  coverageCommand?: string | undefined;
  base?: string | undefined;
  idleTimeout?: string | undefined;
  testTimeout?: string | undefined;
  isolation: IsolationFlags;
}

/** Returns once every candidate is under way, or has failed to start. Throws if none could. */
export async function startSwarm(context: Context, request: SwarmRequest): Promise<Race> {
  const { repo, reporter } = context;
  const { race, agents } = await planSwarm(context, request);
  using room = await ensure(race.room);
  const { pid } = await room.request("server.status", {});
  const server = identify(pid);
  const candidates = agents.map((agent, index) => newCandidate(`c${index + 1}`, agent, server));
  // The race is written last, so whoever finds it finds all its candidates.
  for (const candidate of candidates) updateCandidate(repo, race, candidate);
  updateRace(repo, race, { candidates: candidates.map(({ name }) => name) });

  reporter.step("making the candidates' trees");
  const entrants = await Promise.allSettled(candidates.map((candidate) => makeTree(context, race, candidate)));
  if (entrants.every((entrant) => entrant.status === "rejected")) {
    rmSync(swarmPath(repo, race.id), { recursive: true, force: true });
    throw entrants[0]?.reason;
  }
  for (const [index, entrant] of entrants.entries()) {
    try {
      if (entrant.status === "rejected") throw entrant.reason;
      await openPane(context, room, race, entrant.value);
    } catch (error) {
      const reason = `could not start: ${messageOf(error)}`;
      updateCandidate(repo, race, candidates[index]!, { state: "failed", reason, owner: null });
    }
  }
  return race;
}

async function planSwarm(context: Context, request: SwarmRequest) {
  const { config, reporter } = context;
  const { prompt, testCommand } = request;
  if (!prompt.trim()) throw new RimzError("USAGE", "the prompt is empty", "say what the agents should do");
  requireTestCommand(testCommand);
  const agents = rotate(request, config.swarm["max-candidates"]);
  const timeouts = {
    idle_timeout_ms: parseDuration(request.idleTimeout ?? String(config.swarm["idle-timeout"]), "--idle-timeout"),
    test_timeout_ms: parseDuration(request.testTimeout ?? String(config.swarm["test-timeout"]), "--test-timeout"),
  };

  const choice = chooseIsolation(request.isolation, config.isolation);
  const catalog = await loadCatalog(config, reporter);
  for (const spec of new Set(request.agents)) {
    const member = unattendedMember(catalog, spec);
    if (choice.mode !== "docker") requireInstalled(catalog, spec, member.program);
    if (member.program.type === "agent")
      commandLine(member.program.agent, {
        conversation: newConversation(),
        entrance: { type: "start" },
        headless: true,
        prompt,
      });
  }
  const base = await resolveBase(context, { base: request.base });
  const isolation = await prepareIsolation(choice, { settings: config.isolation, reporter, inTree: true });

  const race: Race = {
    id: newSwarmId(context),
    prompt,
    state: "running",
    winner: null,
    candidates: [],
    created_at: new Date().toISOString(),
    base,
    room: await findRoomRoot(),
    test_command: testCommand,
    coverage_command: request.coverageCommand ?? null,
    ...timeouts,
    isolation: { ...choice, engine: isolation.engine },
  };
  return { race, agents };
}

export function requireTestCommand(command: string): void {
  if (command.trim()) return;
  throw new RimzError("USAGE", "a swarm needs a test command to judge by", "add one, such as --test-cmd 'npm test'");
}

function rotate({ agents, count = String(agents.length) }: SwarmRequest, most: number): string[] {
  if (agents.length === 0)
    throw new RimzError("USAGE", "a swarm needs agents", "name them, such as --agents claude,codex");
  if (!/^\d+$/.test(count) || Number(count) < 1 || Number(count) > most) {
    const hint = `give -n a whole number from 1 to ${most}; swarm.max-candidates sets the limit`;
    throw new RimzError("USAGE", `a swarm cannot have \`${count}\` candidates`, hint);
  }
  return Array.from({ length: Number(count) }, (_, index) => agents[index % agents.length]!);
}

/** An id starts with a digit, so that no prefix of it reads as a candidate's name. */
function newSwarmId({ repo }: Context): string {
  for (;;) {
    const id = randomBytes(4).toString("hex").slice(1);
    if (/^\d/.test(id) && !entryAt(swarmPath(repo, id))) return id;
  }
}

function newCandidate(name: string, agent: string, server: ProcessId): Candidate {
  const untold = { reason: null, started_at: null, ended_at: null, head: null, changes: null, tests: null };
  const empty = { scaffolding: [], unsaved: false, commits: 0, flags: [], coverage: null };
  return { name, agent, state: "starting", owner: thisProcess(), server, ...untold, ...empty };
}

async function makeTree(context: Context, race: Race, candidate: Candidate) {
  const name = treeNameOf(race, candidate);
  const entry = await enterTree(context, {
    name,
    holder: "swarm",
    isolation: race.isolation,
    async findStart(branch) {
      await requireFreeBranch(context, branch);
      return { commit: race.base.commit, branch, adopted: false, base: race.base };
    },
  });
  if (!entry?.tree || entry.outcome !== "created")
    throw new RimzError("NAME_TAKEN", `there is already a tree ${name}`, "try again");
  const { tree, release } = entry;
  updateCandidate(context.repo, race, candidate, { scaffolding: await scaffoldingOfNewTree(context, tree) });
  return { candidate, tree, release };
}

async function openPane(
  context: Context,
  room: RoomClient,
  race: Race,
  { candidate, tree, release }: Awaited<ReturnType<typeof makeTree>>,
): Promise<void> {
  const { repo } = context;
  const settings = await roomSettings(race.room, context);
  const shell = await programFor(context, tree, { argv: [userShell()] }, { terminal: true });
  const argv = [...ownProgram("unattended"), "candidate", repo.root, race.id, candidate.name];
  const cell = { ...shell, handle: candidate.name, argv, shell: shell.argv };
  // Under the lock, which the pane's program takes before it reads its record.
  await withSwarmLock(repo, race.id, async () => {
    const { panes } = await room.request("launch", {
      channel: tree.name,
      layout: { type: "cell", cell },
      tree: { ...treeSpecOf(tree, tree.marker.branch, repo.root), reclaim: false },
      focus: false,
      settings,
    });
    const pid = panes[0]?.pid ?? 0;
    updateCandidate(repo, race, candidate, { owner: identify(pid) });
  }).finally(release);
}

// What each member of a layout runs: its command line, with a handle in the channel and a conversation.
import { type CommandLine, commandLine } from "../agents/argv.ts";
import { briefing } from "../agents/briefing.ts";
import type { Kind } from "../agents/catalog.ts";
import { type Conversation, type Entrance, findEntrance, newConversation } from "../agents/conversation.ts";
import { type Agent, withChoices } from "../agents/profiles.ts";
import { isPlain, type Program, userShell } from "../agents/programs.ts";
import { type Member, type ResolvedLayout, wishedHandle } from "../agents/resolved-layout.ts";
import { ownProgram } from "../base/paths.ts";
import { shellLine } from "../base/text.ts";
import { firstFree, freeHandle } from "../layout/handles.ts";
import { type Layout, mapCells } from "../layout/layout.ts";
import type { PaneSpec } from "../room/protocol.ts";
import { homeInside, RIMZ_INSIDE } from "../sandbox/paths.ts";
import type { SavedMember } from "./history/record.ts";
import type { LaunchRequest } from "./request.ts";

export interface PaneCommand extends CommandLine {
  member: Member;
  /** See `SavedMember`. */
  name: string;
  handle: string;
  kind: Kind | undefined;
  conversation: Conversation;
  /** Starts it again without its prompt. */
  restartArgv: string[];
  /** It has been started before, and its CLI holds no conversation of it. */
  wasNeverSpokenTo?: boolean;
}

export interface CommandOptions extends Pick<LaunchRequest, "prompt" | "model" | "args" | "headless"> {
  channel: string;
  /** The handles that other launches hold in the channel. */
  taken: string[];
  /** The handles of this launch whose programs run on. */
  staying: string[];
  /** The members who come back, the likeliest first. */
  returning: SavedMember[];
  /** Where an agent of this kind keeps its files, if not in the user's home. */
  homeOf?: (kind: string) => string | undefined;
  isConfined?: boolean;
}

/** One for each member, in reading order. */
export function paneCommands(resolved: ResolvedLayout, options: CommandOptions): PaneCommand[] {
  const names: string[] = [];
  const taken = [...options.taken];
  const named = resolved.members.map((member) => {
    const name = firstFree(lastingName(member), names);
    const kind = member.program.type === "agent" ? member.program.agent.kind : undefined;
    const before = options.returning.find((saved) => saved.name === name && saved.kind === (kind?.name ?? null));
    const wish = wishedHandle(member);
    const isOwnAgain =
      before && !taken.includes(before.handle) && [before.handle, before.handle.replace(/-\d+$/, "")].includes(wish);
    const handle = freeHandle(isOwnAgain ? before.handle : wish, taken);
    names.push(name);
    taken.push(handle);
    return { member, name, kind, before, handle };
  });
  const handles = new Map(named.map(({ member, handle }) => [member, handle]));
  const hasTools = !options.headless && named.filter(({ kind }) => kind).length > 1;
  const rimz = hasTools ? (options.isConfined ? RIMZ_INSIDE : ownProgram("rimz")) : undefined;

  return named.map(({ before, ...identity }): PaneCommand => {
    const { member } = identity;
    if (member.program.type !== "agent") {
      const line = programLine(member.program, member.name, resolved.members.length === 1 ? options : { args: [] });
      return programCommand(identity, line);
    }

    const agent = withChoices(member.program.agent, options);
    if (member.team && !options.headless)
      agent.instructions = [briefing(member, agent.kind, member.team, handles, options.channel), ...agent.instructions];
    const occasion = {
      ...chooseConversation(agent, before, options),
      headless: Boolean(options.headless),
      rimz,
      confinedHome: options.isConfined ? homeInside(agent.kind.name) : undefined,
    };
    const line = commandLine(agent, { ...occasion, prompt: member === resolved.lead ? options.prompt : undefined });
    const restart = commandLine(agent, { ...occasion, entrance: { type: "unknown" } });
    const wasNeverSpokenTo = Boolean(before && agent.kind.resume) && occasion.entrance.type === "start";
    return { ...identity, ...line, conversation: occasion.conversation, restartArgv: restart.argv, wasNeverSpokenTo };
  });
}

/** A shell that is no member of the layout. */
export function shellCommand(handle: string): PaneCommand {
  const member: Member = { name: "term", role: undefined, program: { type: "shell" }, team: undefined };
  return programCommand({ member, name: handle, handle }, { argv: [userShell()], env: {} });
}

function programCommand(
  identity: Pick<PaneCommand, "member" | "name" | "handle">,
  line: Pick<CommandLine, "argv" | "env">,
): PaneCommand {
  const conversation = newConversation();
  const noAgent = { kind: undefined, files: undefined, promptArgs: [], typed: [] };
  return { ...identity, ...line, ...noAgent, conversation, restartArgv: line.argv };
}

/** What a member is known by from one launch to the next. `claude-auto` can take over from `claude-plan`. */
export function lastingName(member: Member): string {
  const agent = member.program.type === "agent" ? member.program.agent : undefined;
  const wish = wishedHandle(member);
  return agent && wish === `${agent.kind.name}-${agent.mode}` ? agent.kind.name : wish;
}

export function savedMember({ name, handle, kind, member, conversation }: PaneCommand): SavedMember {
  return { name, handle, kind: kind?.name ?? null, team: member.team?.name ?? null, conversation };
}

function chooseConversation(
  agent: Agent,
  before: SavedMember | undefined,
  { staying, homeOf, headless }: CommandOptions,
): { conversation: Conversation; entrance: Entrance } {
  if (headless?.continues) {
    const entrance = findEntrance(agent, headless.continues, homeOf?.(agent.kind.name));
    // Nobody is there to pick from a list, and the latest conversation may be another task's.
    const isFound = entrance.type === "resume" || (entrance.type === "unknown" && !agent.kind["resume-unknown"]);
    if (isFound) return { conversation: headless.continues, entrance };
  }
  if (!before) return { conversation: newConversation(), entrance: { type: "start" } };
  const { conversation } = before;
  if (staying.includes(before.handle)) return { conversation, entrance: { type: "unknown" } };
  const entrance = findEntrance(agent, conversation, homeOf?.(agent.kind.name));
  // A CLI that is given its id may refuse one that it has seen, even where nothing was said.
  const { start = [], resume = [] } = agent.kind;
  const isSpent = entrance.type === "start" && start.join().includes("{id}") && start.join() !== resume.join();
  return { conversation: isSpent ? newConversation() : conversation, entrance };
}

function programLine(
  program: Exclude<Program, { type: "agent" }>,
  name: string,
  { args, prompt }: Pick<CommandOptions, "args" | "prompt">,
): Pick<CommandLine, "argv" | "env"> {
  if (program.type !== "command") return { argv: [program.type === "shell" ? userShell() : name, ...args], env: {} };
  const script = args.length > 0 ? `${program.script} ${shellLine(args)}` : program.script;
  if (!prompt) return { argv: ["/bin/sh", "-c", script], env: {} };
  // A command finds the prompt in "$1" and $RIMZ_PROMPT. One with no shell syntax also gets it as its last argument.
  const argv = ["/bin/sh", "-c", isPlain(script) ? `${script} "$@"` : script, name, prompt];
  return { argv, env: { RIMZ_PROMPT: prompt } };
}

export type PaneCell = { command: PaneCommand } & Pick<PaneSpec, "member" | "focusRank">;

export function wholeLayout(resolved: ResolvedLayout, commands: PaneCommand[]): Layout<PaneCell> {
  const queue = commands.map((command) => ({ command, member: command.name }));
  return mapCells(resolved.layout, () => queue.shift() as PaneCell);
}

// A member gets its seat: a handle in the channel, a conversation, and the command that puts it there.
import { type CommandLine, commandLine } from "../agents/argv.ts";
import { briefing } from "../agents/briefing.ts";
import { type Cast, type Member, wishedHandle } from "../agents/cast.ts";
import type { Kind } from "../agents/catalog.ts";
import { type Conversation, type Entrance, findEntrance, newConversation } from "../agents/conversation.ts";
import { promptedScript } from "../agents/headless.ts";
import { type Agent, withChoices } from "../agents/profiles.ts";
import { type Program, userShell } from "../agents/programs.ts";
import { shellLine } from "../base/text.ts";
import type { SavedMember } from "./record.ts";
import type { LaunchRequest } from "./request.ts";

export interface Seat extends CommandLine {
  member: Member;
  /** See `SavedMember`. */
  name: string;
  handle: string;
  kind: Kind | undefined;
  conversation: Conversation;
  /** Starts it again without its prompt. */
  restartArgv: string[];
}

export interface Seating extends Pick<LaunchRequest, "prompt" | "model" | "args" | "headless"> {
  channel: string;
  /** The handles that other launches hold in the channel. */
  taken: string[];
  /** The handles of this launch whose programs run on. */
  staying: string[];
  /** The members who come back, the likeliest first. */
  returning: SavedMember[];
  /** Where an agent of this kind keeps its files, if not in the user's home. */
  homeOf?: (kind: string) => string | undefined;
}

/** One seat for each member, in reading order. */
export function seatCast(cast: Cast, seating: Seating): Seat[] {
  const [names, taken] = [new Set<string>(), new Set(seating.taken)];
  const people = cast.members.map((member) => {
    const name = claim(lastingName(member), names);
    const kind = member.program.type === "agent" ? member.program.agent.kind : undefined;
    const before = seating.returning.find((saved) => saved.name === name && saved.kind === (kind?.name ?? null));
    const wish = wishedHandle(member);
    const isOwnAgain =
      before && !taken.has(before.handle) && [before.handle, before.handle.replace(/-\d+$/, "")].includes(wish);
    return { member, name, kind, before, handle: claim(isOwnAgain ? before.handle : wish, taken) };
  });
  const handles = new Map(people.map(({ member, handle }) => [member, handle]));

  return people.map(({ before, ...person }): Seat => {
    const { member } = person;
    if (member.program.type !== "agent") {
      const line = programLine(member.program, member.name, cast.members.length === 1 ? seating : { args: [] });
      return programSeat(person, line);
    }

    const agent = withChoices(member.program.agent, seating);
    if (member.team && !seating.headless)
      agent.instructions = [briefing(member, member.team, handles, seating.channel), ...agent.instructions];
    const occasion = { ...chooseConversation(agent, before, seating), headless: Boolean(seating.headless) };
    const line = commandLine(agent, { ...occasion, prompt: member === cast.lead ? seating.prompt : undefined });
    const restart = commandLine(agent, { ...occasion, entrance: { type: "unknown" } });
    return { ...person, ...line, conversation: occasion.conversation, restartArgv: restart.argv };
  });
}

/** A shell that is no member of the layout. */
export function shellSeat(handle: string): Seat {
  const member: Member = { name: "term", role: undefined, program: { type: "shell" }, team: undefined };
  return programSeat({ member, name: handle, handle }, { argv: [userShell()], env: {} });
}

function programSeat(person: Pick<Seat, "member" | "name" | "handle">, line: Pick<CommandLine, "argv" | "env">): Seat {
  const conversation = newConversation();
  return { ...person, ...line, kind: undefined, conversation, restartArgv: line.argv, files: undefined, typed: [] };
}

/** What a member is known by from one launch to the next. `claude-auto` can take over from `claude-plan`. */
export function lastingName(member: Member): string {
  const agent = member.program.type === "agent" ? member.program.agent : undefined;
  const wish = wishedHandle(member);
  return agent && wish === `${agent.kind.name}-${agent.mode}` ? agent.kind.name : wish;
}

export function savedMember({ name, handle, kind, member, conversation }: Seat): SavedMember {
  return { name, handle, kind: kind?.name ?? null, team: member.team?.name ?? null, conversation };
}

function chooseConversation(
  agent: Agent,
  before: SavedMember | undefined,
  { staying, homeOf }: Seating,
): { conversation: Conversation; entrance: Entrance } {
  if (!before) return { conversation: newConversation(), entrance: { type: "start" } };
  const { conversation } = before;
  if (staying.includes(before.handle)) return { conversation, entrance: { type: "unknown" } };
  const entrance = findEntrance(agent, conversation, homeOf?.(agent.kind.name));
  // A CLI that is given its id may refuse one that it has seen, even where nothing was said.
  const isSpent = entrance.type === "start" && agent.kind.start?.some((word) => word.includes("{id}"));
  return { conversation: isSpent ? newConversation() : conversation, entrance };
}

function programLine(
  program: Exclude<Program, { type: "agent" }>,
  name: string,
  { args, prompt }: Pick<Seating, "args" | "prompt">,
): Pick<CommandLine, "argv" | "env"> {
  if (program.type !== "command") return { argv: [program.type === "shell" ? userShell() : name, ...args], env: {} };
  const script = args.length > 0 ? `${program.script} ${shellLine(args)}` : program.script;
  return prompt ? promptedScript({ ...program, script }, name, prompt) : { argv: ["/bin/sh", "-c", script], env: {} };
}

function claim(wish: string, taken: Set<string>): string {
  let handle = wish;
  for (let count = 2; taken.has(handle); count++) handle = `${wish}-${count}`;
  taken.add(handle);
  return handle;
}

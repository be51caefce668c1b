import { takesTools } from "./argv.ts";
import type { Kind } from "./catalog.ts";
import { type Member, type Team, wishedHandle } from "./resolved-layout.ts";

/** What a member of a team is told about its place in it. It never holds the user's prompt, which is the leader's alone. */
export function briefing(
  member: Member,
  kind: Kind,
  team: Team,
  handles: Map<Member, string>,
  channel: string,
): string {
  const introduce = (mate: Member) =>
    `@${handles.get(mate)} (${wishedHandle(mate)}${mate === team.leader ? ", who leads" : ""})`;
  const mates = team.members.filter((mate) => mate !== member);
  const [example] = mates;
  const sentences = [
    `You are @${handles.get(member)}, the ${wishedHandle(member)} of the team "${team.name}", on channel #${channel}.`,
    member === team.leader
      ? "You lead: your user's request comes to you, and you hand out the work."
      : "Your work comes as a message from a teammate or from your user. Until then, wait.",
    example &&
      `Your teammates are ${mates.map(introduce).join(" and ")}. You all work in this one checkout.
${howToReach(kind, `@${handles.get(example)}`)}
A message waits until its reader is idle, and answers reach you the same way, so end your turn instead of polling.`,
    kind.briefing,
    team.scratchFiles.length > 0 &&
      `Keep shared notes in ${team.scratchFiles.map((pattern) => pattern.replace(/^\//, "")).join(", ")}, and never commit them.`,
  ];
  return sentences.filter(Boolean).join("\n");
}

function howToReach(kind: Kind, example: string): string {
  const command = `rimz message ${example} 'your text'`;
  return takesTools(kind)
    ? `To reach one, call the tool "message" of the MCP server "rimz", with "to" set to ${example} or @all. Its tool "agents"
tells who is busy. Only if you lack those tools, run this shell command: ${command}`
    : `To reach one, run this shell command, and say in the text who you are: ${command}
Add --file PATH to send a file's text, or write to @all. If your sandbox blocks the command, ask to run it outside.`;
}

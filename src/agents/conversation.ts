// Each agent gets an id of rimz's own. A kind says how its CLI is told that id, or how its transcript is found by it.
import { randomUUID } from "node:crypto";
import { mkdirSync, readSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { entryAt, namesIn, openFile } from "../base/files.ts";
import { nameMatcher } from "../base/glob.ts";
import { rimzHome } from "../base/paths.ts";
import type { Kind } from "./catalog.ts";
import type { Agent } from "./profiles.ts";
import { fill } from "./template.ts";

export interface Conversation {
  id: string;
  startedAt: string;
}

/** How an agent enters its conversation. With `unknown` it has one, but only the agent can tell which. */
export type Entrance = { type: "start" } | { type: "resume"; id: string } | { type: "unknown" };

/** A transcript names its conversation near the top, after at most the agent's own system prompt. */
const HEAD_BYTES = 512 * 1024;
/** File systems round modification times down. */
const CLOCK_SLACK_MS = 5000;
const UNUSED_AFTER_MS = 90 * 86_400_000;

export function newConversation(): Conversation {
  return { id: randomUUID(), startedAt: new Date().toISOString() };
}

/** The way back into a conversation. `userHome` is the agent's own when it runs confined. */
export function findEntrance(agent: Agent, conversation: Conversation, userHome?: string): Entrance {
  const { kind } = agent;
  if (!kind.resume) return { type: "start" };
  const note = noteOf(conversation, userHome);
  const notePattern = kind["note-pattern"];
  const noted =
    notePattern && entryAt(note)?.isFile() ? usable(new RegExp(notePattern).exec(readHead(note))?.[1]) : undefined;
  const home = kind.transcripts ? homeOf(agent, conversation, userHome) : notePattern && dirname(note);
  if (!home || !entryAt(home)) return { type: "unknown" };

  const transcriptOf = (id: string | undefined) => id && findTranscript(kind, home, { ...conversation, id });
  const id = kind.transcripts ? transcriptOf(noted) || transcriptOf(conversation.id) : noted;
  // No transcript is written before the first prompt, and the CLIs refuse to resume what has none.
  return id ? { type: "resume", id } : { type: "start" };
}

/** The id by which to resume the newest transcript of this conversation. */
function findTranscript(kind: Kind, home: string, { id, startedAt }: Conversation): string | undefined {
  const pattern = new RegExp(fill(kind["transcript-pattern"] ?? "", { id }));
  const newestFirst = glob(home, fill(kind.transcripts ?? "", { id }).split("/"))
    .map((path) => ({ path, entry: entryAt(path) }))
    .flatMap(({ path, entry }) => (entry?.isFile() ? { path, changed: entry.mtimeMs } : []))
    .filter(({ changed }) => changed >= Date.parse(startedAt) - CLOCK_SLACK_MS)
    .sort((a, b) => b.changed - a.changed);
  for (const { path } of newestFirst) {
    const match = pattern.exec(readHead(path));
    const found = match && usable(match[1] ?? id);
    if (found) return found;
  }
  return undefined;
}

/** The agent wrote this id, which is about to become an argument. */
function usable(id = ""): string | undefined {
  return /^\w[\w.-]*$/.test(id) ? id : undefined;
}

/** The `{note}` of a kind. A confined agent has only a copy of its folder, and so writes in its home. */
export function noteOf(conversation: Conversation, confinedHome?: string): string {
  return confinedHome ? join(confinedHome, `.rimz-${conversation.id}`) : join(folderOf(conversation), "session-id");
}

export function homeOf({ kind, env }: Agent, conversation: Conversation, userHome?: string): string | undefined {
  const variable = userHome ? undefined : kind["home-variable"];
  const moved = variable && (env[variable] ?? kind.env?.[variable] ?? process.env[variable]);
  if (moved || !kind.home) return moved || undefined;
  const home = kind.home.replace(/^~(?=\/|$)/, "{home}");
  return fill(home, { home: userHome ?? env.HOME ?? homedir(), folder: folderOf(conversation) });
}

/** The `{folder}` of a kind: files for one agent, kept out of its tree. */
export function folderOf({ id }: Pick<Conversation, "id">): string {
  return join(rimzHome(), "conversations", id);
}

export function writeFolder(conversation: Conversation, files: Record<string, string>): void {
  const folder = folderOf(conversation);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
}

/** The folders in which nothing has changed for months. */
export function unusedConversationFolders(): { id: string; path: string }[] {
  const isOld = (path: string) => (entryAt(path)?.mtimeMs ?? 0) < Date.now() - UNUSED_AFTER_MS;
  return glob(rimzHome(), ["conversations", "*"])
    .filter((path) => isOld(path) && glob(path, ["*"]).every(isOld))
    .map((path) => ({ id: basename(path), path }));
}

/** Node 20 has no glob, and a library would be loaded by every launch to save these few lines. */
function glob(folder: string, [segment, ...rest]: string[]): string[] {
  if (segment === undefined) return [folder];
  const matches = nameMatcher(segment);
  const names = segment.includes("*")
    ? namesIn(folder).filter((name) => matches(name) && name.startsWith(".") === segment.startsWith("."))
    : [segment];
  return names.flatMap((name) => glob(join(folder, name), rest));
}

function readHead(path: string): string {
  const buffer = Buffer.allocUnsafe(HEAD_BYTES);
  using file = openFile(path, "r");
  return buffer.toString("utf8", 0, readSync(file.fd, buffer));
}

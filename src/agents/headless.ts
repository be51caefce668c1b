import { RimzError } from "../base/errors.ts";
import { commandLine } from "./argv.ts";
import type { Catalog, Kind } from "./catalog.ts";
import { newConversation, writeFolder, folderOf } from "./conversation.ts";
import { isPlain, type Program, requireInstalled, resolveProgram, unknownName } from "./programs.ts";

export interface HeadlessCommand {
  argv: string[];
  /** To lay over the caller's environment. */
  env: Record<string, string>;
  /** Absent for a configured command. */
  kind: Kind | undefined;
  /** Folders of rimz's own that the command names. */
  folders: string[];
}

/** One unattended run of a kind, a profile or a configured command. Each call is a conversation of its own. */
export function headlessCommand(
  catalog: Catalog,
  name: string,
  prompt: string,
  { checkInstalled = true } = {},
): HeadlessCommand {
  const program = resolveProgram(catalog, name);
  if (checkInstalled) requireInstalled(catalog, name, program);
  if (program.type === "command") return { ...promptedScript(program, name, prompt), kind: undefined, folders: [] };
  if (program.type !== "agent")
    throw new RimzError("NOT_FOUND", `\`${name}\` is no agent, profile or command`, unknownName(catalog, name).hint);

  const conversation = newConversation();
  const occasion = { conversation, entrance: { type: "start" }, headless: true, prompt } as const;
  const { argv, env, files } = commandLine(program.agent, occasion);
  if (files) writeFolder(conversation, files);
  return { argv, env, kind: program.agent.kind, folders: files ? [folderOf(conversation)] : [] };
}

/** A command finds the prompt in "$1" and $RIMZ_PROMPT. One with no shell syntax also gets it as its last argument. */
export function promptedScript({ script }: Program & { type: "command" }, name: string, prompt: string) {
  return {
    argv: ["/bin/sh", "-c", isPlain(script) ? `${script} "$@"` : script, name, prompt],
    env: { RIMZ_PROMPT: prompt },
  };
}

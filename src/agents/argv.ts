// An agent and its occasion become a command line. Everything particular to a CLI is in its kind.
import { join } from "node:path";
import { LONGEST_ARGUMENT } from "../base/child/program.ts";
import { RimzError } from "../base/errors.ts";
import { MODES } from "../config/tables/agents.ts";
import { readSource } from "../config/toml.ts";
import type { Kind } from "./catalog.ts";
import { type Conversation, type Entrance, folderOf, homeOf, noteOf } from "./conversation.ts";
import { joinObjects, withUserSettings } from "./inline-config.ts";
import type { Agent } from "./profiles.ts";
import { fill, fillArguments, type Values } from "./template.ts";

export interface Occasion {
  conversation: Conversation;
  entrance: Entrance;
  headless: boolean;
  prompt?: string | undefined;
  /** How it starts rimz, if it is to have the MCP server. */
  rimz?: [interpreter: string, script: string] | undefined;
  /** Its home as it sees it, if it is confined. */
  confinedHome?: string | undefined;
}

export interface CommandLine {
  argv: string[];
  /** To lay over the caller's environment. */
  env: Record<string, string>;
  /** What the conversation's folder must hold, if the agent uses one. */
  files: Record<string, string> | undefined;
  /** The last words of `argv`, which hold the prompt. */
  promptArgs: string[];
  /** What the CLI has no flag for, to be sent as messages once it is up. */
  typed: string[];
}

/** Writes nothing, so it also serves to check a launch and to show a dry run. */
export function commandLine(agent: Agent, occasion: Occasion): CommandLine {
  const { kind, model } = agent;
  const { conversation, entrance, headless, prompt, rimz } = occasion;
  const folder = folderOf(conversation);
  const fileName = kind["system-prompt-file"] ?? "instructions.md";
  const text = systemPrompt(agent, conversation);
  const values = {
    id: conversation.id,
    folder,
    file: join(folder, fileName),
    note: noteOf(conversation, occasion.confinedHome),
    text,
    model: model ?? "",
    ...(rimz && { interpreter: rimz[0], script: rimz[1] }),
  };

  const promptForm = (headless ? kind["headless-prompt"] : undefined) ?? kind.prompt ?? ["{prompt}"];
  const unflagged = !kind["system-prompt"] && entrance.type === "start" && text !== "" ? [text] : [];
  if (headless && promptForm === "typed") throw lacks(agent, "headless run", "headless-prompt");
  if (model && !kind.model) throw lacks(agent, "way to choose a model", "model");
  // A headless run takes no messages, so there the instructions lead the prompt.
  const fullPrompt = [...(headless ? unflagged : []), ...(prompt ? [prompt] : [])].join("\n\n");

  const promptArgs = fillArguments(fullPrompt && promptForm !== "typed" ? promptForm : [], { prompt: fullPrompt });
  const argv = [
    ...agent.command,
    ...(headless ? (kind.headless ?? []) : []),
    ...entranceArguments(agent, entrance, values),
    ...fillArguments(model ? (kind.model ?? []) : [], values),
    ...modeArguments(agent),
    ...fillArguments(text ? (kind["system-prompt"] ?? []) : [], values),
    ...fillArguments(rimz ? (kind.tools ?? []) : [], values),
    ...fillArguments(headless ? [] : noteArguments(agent), values),
    ...agent.args,
    ...promptArgs,
  ];
  if (argv.some((word) => Buffer.byteLength(word) > LONGEST_ARGUMENT))
    throw new RimzError(
      "USAGE",
      `the prompt or system prompt for \`${kind.name}\` is over 128 KB, the most that one argument holds`,
      "put the text in a file, and tell the agent to read it",
    );

  const kindEnv = kindVariables([kind.env, rimz && kind["tools-env"]], values);
  const usesFolder = [...argv, ...kindEnv.flat()].some((word) => word.includes(join("conversations", conversation.id)));
  const merged = kindEnv.flatMap(([name, value]) => {
    const both = withUserSettings(name, value, agent.env[name] ?? process.env[name]);
    return both ? [[name, both]] : [];
  });
  const fileText = fill(kind["system-prompt-form"] ?? (text && "{text}\n"), values);
  return {
    argv,
    promptArgs,
    env: { ...Object.fromEntries(kindEnv), ...agent.env, ...Object.fromEntries(merged) },
    files: usesFolder ? { ...kind.files, ...(fileText && { [fileName]: fileText }) } : undefined,
    typed: headless ? [] : [...unflagged, ...(prompt && promptForm === "typed" ? [prompt] : [])],
  };
}

export function takesTools(kind: Kind): boolean {
  return Boolean(kind.tools?.length || Object.keys(kind["tools-env"] ?? {}).length);
}

function kindVariables(tables: (Record<string, string> | undefined)[], values: Values): [string, string][] {
  const variables = new Map<string, string>();
  for (const [name, template] of tables.flatMap((table) => Object.entries(table ?? {})))
    variables.set(name, joinObjects(variables.get(name), fill(template, values)));
  return [...variables];
}

/** A CLI may take such a flag only once, and then the user's own has the right to it. */
function noteArguments({ kind: { note = [] }, command, args }: Agent): string[] {
  return [...command, ...args].some((word) => word.replace(/=.*/s, "") === note[0]?.replace(/=.*/s, "")) ? [] : note;
}

function entranceArguments({ kind, args }: Agent, entrance: Entrance, values: Values): string[] {
  if (args.some((word) => kind["conversation-flags"]?.includes(word.replace(/=.*/s, "")))) return [];
  if (entrance.type === "resume") return fillArguments(kind.resume ?? [], { ...values, id: entrance.id });
  const unknown = entrance.type === "unknown" ? (kind["resume-unknown"] ?? kind.resume) : undefined;
  return fillArguments(unknown ?? kind.start ?? [], values);
}

function modeArguments(agent: Agent): string[] {
  const { kind, mode } = agent;
  const words = mode ? kind.modes?.[mode] : [];
  if (words) return words;
  const offered = MODES.filter((mode) => kind.modes?.[mode]).join(", ");
  throw lacks(agent, `\`${mode}\` mode${offered && ` (it has ${offered})`}`, `modes.${mode}`);
}

function systemPrompt(agent: Agent, conversation: Conversation): string {
  const { tag } = agent.kind;
  const added = [...agent.instructions, ...(tag ? [fill(tag, { id: conversation.id })] : [])];
  return added.length > 0 ? [...ownInstructions(agent, conversation), ...added].join("\n\n") : "";
}

function ownInstructions(agent: Agent, conversation: Conversation): string[] {
  const keeps = agent.kind["system-prompt-keeps"];
  const home = homeOf(agent, conversation);
  try {
    const own = keeps && home && readSource(join(home, keeps.file))?.data[keeps.key];
    return typeof own === "string" ? [own] : [];
  } catch {
    // What is wrong with an agent's settings is for the agent to say.
    return [];
  }
}

function lacks({ kind }: Agent, what: string, key: string): RimzError {
  return new RimzError(
    "USAGE",
    `the agent kind \`${kind.name}\` has no ${what}`,
    `do without it, or give its arguments as agents.kinds.${kind.name}.${key}`,
  );
}

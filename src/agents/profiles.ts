// A profile or a kind, by name, becomes an agent: a kind with every choice about it made.
import { resolve } from "node:path";
import { split } from "shlex";
import { messageOf, RimzError, suggest } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { expandHome, rimzHome } from "../base/paths.ts";
import { type Mode, MODES, type Profile } from "../config/tables/agents.ts";
import type { Catalog, Kind } from "./catalog.ts";

export interface Agent {
  kind: Kind;
  command: string[];
  model: string | undefined;
  mode: Mode | undefined;
  args: string[];
  /** Paragraphs for its system prompt. */
  instructions: string[];
  env: Record<string, string>;
}

/** `within` lists the profiles being resolved. There a name has its next meaning, so profile `claude` can run kind `claude`. */
export function findAgent(catalog: Catalog, name: string, within: string[] = []): Agent | undefined {
  const profile = within.includes(name) ? undefined : catalog.profiles.get(name);
  if (!profile) return findKind(catalog, name);
  const owner = `profile \`${name}\``;
  if (!profile.agent && !findKind(catalog, name))
    throw new RimzError("INVALID_CONFIG", `${owner} names no agent`, `add agent = "claude", or another kind, to it`);
  return applyProfile(requireAgent(catalog, profile.agent ?? name, owner, [...within, name]), profile, rimzHome());
}

/** The profile or kind that `owner`, a profile or a role, builds on. */
export function requireAgent(catalog: Catalog, name: string, owner: string, within: string[] = []): Agent {
  const agent = findAgent(catalog, name, within);
  if (agent) return agent;
  if (within.includes(name)) {
    const circle = [...within, name].join(" -> ");
    throw new RimzError("INVALID_CONFIG", `${owner} builds on itself: ${circle}`, "set its `agent` to a kind");
  }
  const kinds = [...catalog.kinds.keys()];
  throw new RimzError(
    "NOT_FOUND",
    `${owner} names \`${name}\`, which is no profile or agent kind`,
    suggest(name, [...catalog.profiles.keys(), ...kinds], `the kinds are ${kinds.join(", ")}`),
  );
}

/** A kind's name, with or without a mode such as `-plan`. */
export function findKind({ kinds }: Catalog, name: string): Agent | undefined {
  const mode = kinds.has(name) ? undefined : MODES.find((mode) => name.endsWith(`-${mode}`));
  const kind = kinds.get(mode ? name.slice(0, -mode.length - 1) : name);
  if (!kind) return undefined;
  const [program = kind.name, ...fixed] = wordsOf(kind.command);
  return {
    kind,
    command: [expandHome(program), ...fixed],
    model: undefined,
    mode,
    args: [],
    instructions: [],
    env: {},
  };
}

/** The model and mode are replaced, and the rest adds up. `folder` is where the profile's own paths start. */
export function applyProfile(agent: Agent, profile: Profile, folder: string): Agent {
  const file = profile["append-system-prompt-file"];
  const added = [profile["append-system-prompt"], file && readInstructions(resolve(folder, expandHome(file)))];
  return {
    ...agent,
    model: profile.model ?? agent.model,
    mode: profile.mode ?? agent.mode,
    args: [...agent.args, ...wordsOf(profile.args)],
    instructions: [...agent.instructions, ...added.flatMap((text) => text?.replaceAll("\r\n", "\n").trim() || [])],
    env: { ...agent.env, ...profile.env },
  };
}

/** What the command line says outranks any profile. */
export function withChoices(agent: Agent, { model, args }: { model?: string | undefined; args: string[] }): Agent {
  return { ...agent, model: model ?? agent.model, args: [...agent.args, ...args] };
}

export function wordsOf(written: string | string[] = []): string[] {
  try {
    return typeof written === "string" ? split(written) : written;
  } catch (error) {
    throw new RimzError(
      "INVALID_CONFIG",
      `\`${String(written)}\` cannot be split into arguments: ${messageOf(error)}`,
      'close the quote, or write a list such as ["--flag", "value"]',
    );
  }
}

function readInstructions(path: string): string {
  let problem = "there is no such file";
  try {
    const text = readText(path);
    if (text !== undefined && !text.includes("\0")) return text;
    if (text !== undefined) problem = "it is not UTF-8 text";
  } catch (error) {
    problem = messageOf(error);
  }
  throw new RimzError(
    "INVALID_CONFIG",
    `the system prompt ${path} cannot be read: ${problem}`,
    "correct that file, or the `append-system-prompt-file` that names it",
  );
}

// What one name in a layout runs, once it is known to be no team or saved layout.
import { spawnSync } from "node:child_process";
import { RimzError, suggest } from "../base/errors.ts";
import { findProgram } from "../base/files.ts";
import { MODES } from "../config/tables/agents.ts";
import type { Catalog } from "./catalog.ts";
import { type Agent, findAgent, findKind, wordsOf } from "./profiles.ts";

export type Program =
  | { type: "agent"; agent: Agent }
  | { type: "command"; script: string }
  | { type: "shell" }
  /** Any other name, to be looked for on PATH. */
  | { type: "other"; name: string }
  /** The first word of a command line, which is never an agent's or a layout's name. */
  | { type: "literal" };

const SHELL_SYNTAX = /[|&;<>()$`*?~#\n]/;

export function resolveProgram(catalog: Catalog, name: string): Program {
  const agent = findAgent(catalog, name);
  const script = catalog.profiles.has(name) ? undefined : catalog.commands.get(name);
  if (script !== undefined) {
    // claude = "claude --verbose" reads as a shell alias, so it is still that agent.
    const words = findKind(catalog, name) && isPlain(script) ? wordsOf(script) : [];
    if (agent && words[0] === name) return { type: "agent", agent: { ...agent, args: words.slice(1) } };
    return { type: "command", script };
  }
  if (agent) return { type: "agent", agent };
  return name === "term" ? { type: "shell" } : { type: "other", name };
}

/** Whether a script is one command and its arguments, which more arguments can follow. */
export function isPlain(script: string): boolean {
  return !SHELL_SYNTAX.test(script);
}

export function userShell(): string {
  return findProgram(process.env.SHELL || "sh") ?? "/bin/sh";
}

/** Throws NOT_FOUND unless this machine can start the program that `name` resolved to. */
export function requireInstalled(catalog: Catalog, name: string, program: Program): void {
  if (program.type === "agent") {
    const { command, kind, env } = program.agent;
    if (findProgram(command[0] ?? "", env.PATH ?? kind.env?.PATH)) return;
    throw new RimzError(
      "NOT_FOUND",
      `\`${name}\` needs the program \`${command[0]}\`, which is not on PATH`,
      `install it, or say where it is with \`rimz config set agents.kinds.${kind.name}.command PATH\``,
    );
  }
  if (program.type === "command") {
    const first = /^\s*([\w.+-]+)(?:\s+(?!\()|$)/.exec(program.script)?.[1];
    if (!first || findProgram(first) || isBuiltIntoShell(first)) return;
    throw new RimzError(
      "NOT_FOUND",
      `the command \`${name}\` runs \`${first}\`, which is not on PATH`,
      `install it, or correct agents.commands.${name}`,
    );
  }
  if (program.type === "other" && !findProgram(name)) throw unknownName(catalog, name);
  // A relative path means a file of the tree, which may not exist yet.
  if (program.type === "literal" && !name.includes("/") && !findProgram(name)) {
    const hint = "for a shell command line, use: rimz run -- sh -c '...'";
    throw new RimzError("NOT_FOUND", `\`${name}\` could not be started: it is not on PATH`, hint);
  }
}

export function unknownName({ saved, profiles, commands, kinds }: Catalog, name: string): RimzError {
  const withModes = [...kinds.keys()].flatMap((kind) => MODES.map((mode) => `${kind}-${mode}`));
  const known = [saved, profiles, commands, kinds].flatMap((names) => [...names.keys()]);
  return new RimzError(
    "NOT_FOUND",
    `\`${name}\` is no team, layout, profile, command or agent, and no program on PATH`,
    suggest(
      name,
      [...known, "term", ...(name.includes("-") ? withModes : [])],
      `the agents are ${[...kinds.keys()].join(", ")}, and \`term\` is a shell`,
    ),
  );
}

/** Not execa, which every launch would have to load. */
function isBuiltIntoShell(word: string): boolean {
  return spawnSync("/bin/sh", ["-c", 'command -v -- "$1"', "sh", word], { stdio: "ignore" }).status === 0;
}

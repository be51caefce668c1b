import wrapAnsi from "wrap-ansi";
import { COMMON_FLAGS } from "./arguments.ts";
import type { Command, Flag } from "./command.ts";
import { CONTENTS } from "./contents.ts";
import { commandName, loadCommand, subcommandsOf } from "./routes.ts";

/** The help page of the command or group at `path`. */
export async function helpFor(path: string[]): Promise<string> {
  const command = await loadCommand(path);
  const name = commandName(path);
  const isGroup = subcommandsOf(path).length > 0;
  const usage = [command && usageOf(path, command), isGroup && `${name} COMMAND`].filter(Boolean);
  const contents = Object.entries(CONTENTS[name] ?? { Commands: await describeSubcommands(path) });
  const names = contents.flatMap(([, lines]) => Object.keys(lines));
  const args = Object.entries(command?.args ?? {}).map(([name, { describe }]) => `${name.toUpperCase()}: ${describe}`);
  const flags = Object.entries<Flag>({ ...command?.flags, ...COMMON_FLAGS }).map(([name, flag]): Entry => {
    return [`${flag.alias ? `-${flag.alias},` : "   "} --${flagUsage(name, flag)}`, flag.describe];
  });
  const width = Math.min(process.stdout.columns || 100, 120);
  const intro = [`Usage: ${usage.join("\n   or: ")}`, command?.group, command?.summary, args.join("\n")];
  return [
    ...intro.map((text) => text?.replace(/\S.*/g, (line) => wrapAnsi(line, width))),
    ...contents.map(([title, lines]) => section(title, Object.entries(lines), width, names)),
    section("Options", flags, width),
    section("Examples", command?.examples ?? [], width),
    isGroup && `\`${name} COMMAND --help\` says more about each.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

type Entry = readonly [term: string, meaning: string];

/** Two columns, of which the first fits `terms` or takes half the width. A longer term has a line to itself. */
function section(title: string, entries: Entry[], width: number, terms = entries.map(([term]) => term)): string {
  if (entries.length === 0) return "";
  const column = Math.min(Math.max(...terms.map((term) => term.length)), Math.floor(width / 2)) + 4;
  const newLine = `\n${" ".repeat(column)}`;
  const lines = entries.map(([term, meaning]) => {
    const start = term.length + 4 <= column ? `  ${term}`.padEnd(column) : `  ${term}${newLine}`;
    return start + wrapAnsi(meaning, width - column).replaceAll("\n", newLine);
  });
  return [`${title}:`, ...lines].join("\n");
}

async function describeSubcommands(path: string[]): Promise<Record<string, string>> {
  const described = subcommandsOf(path).map(async (name): Promise<Entry[]> => {
    const command = await loadCommand([...path, name]);
    return command?.hidden
      ? []
      : [[name, command?.group ?? command?.summary ?? subcommandsOf([...path, name]).join(", ")]];
  });
  return Object.fromEntries((await Promise.all(described)).flat());
}

export function usageOf(path: string[], { args = {}, passthrough }: Command): string {
  const words = Object.entries(args).map(([name, { takes }]) =>
    (takes ? `[${name}${takes === "many" ? "..." : ""}]` : name).toUpperCase(),
  );
  return [commandName(path), ...words, "[options]", ...(passthrough ? [`[-- ${passthrough}]`] : [])].join(" ");
}

export function flagUsage(name: string, { value, bare }: Flag): string {
  return [name, value && (bare ? `[${value}]` : value)].filter(Boolean).join(" ");
}

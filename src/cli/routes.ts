// A command's file names it: commands/pane/list.ts is `rimz pane list`, and a folder's index.ts runs when no
// subcommand matches.
import { RimzError, suggest } from "../base/errors.ts";
import type { Command } from "./command.ts";
import { guessCommands } from "./guesses.ts";

/** The files below commands/, without their extension and with spaces between. The build fills it in. */
declare const COMMAND_FILES: string;
const commandFiles = () => COMMAND_FILES.split(" ");

const ALIASES = new Map([
  ["ls", "list"],
  ["rm", "remove"],
]);

export interface Route {
  /** The command's name, such as `["pane", "list"]`. */
  path: string[];
  /** Absent for a group that needs a subcommand. */
  command: Command | undefined;
  rest: string[];
}

export async function route(words: string[]): Promise<Route> {
  const path: string[] = [];
  for (const word of words) {
    const name = ALIASES.get(word) ?? word;
    if (!subcommandsOf(path).includes(name)) break;
    path.push(name);
  }
  const command = await loadCommand(path);
  const rest = words.slice(path.length);
  const [next] = rest;
  if (next !== undefined && !next.startsWith("-") && !command?.args && subcommandsOf(path).length > 0) {
    const advice = `\`${commandName(path)} --help\` lists the commands`;
    const commands = commandFiles().map((file) => file.replace(/\/index$/, "").replaceAll("/", " "));
    const meant = guessCommands(path, ALIASES.get(next) ?? next, commands).map((guess) => `\`rimz ${guess}\``);
    const hint =
      meant.length > 0 ? `did you mean ${meant.join(" or ")}? ${advice}` : suggest(next, subcommandsOf(path), advice);
    throw new RimzError("USAGE", `unknown command \`${commandName([...path, next])}\``, hint);
  }
  return { path, command, rest };
}

export function subcommandsOf(path: string[]): string[] {
  const prefix = path.map((name) => `${name}/`).join("");
  const names = commandFiles()
    .filter((file) => file.startsWith(prefix))
    .map((file) => file.slice(prefix.length).split("/")[0] ?? "");
  return [...new Set(names)].filter((name) => name !== "index");
}

export async function loadCommand(path: string[]): Promise<Command | undefined> {
  const file = [path.join("/"), [...path, "index"].join("/")].find((candidate) => commandFiles().includes(candidate));
  if (file === undefined) return undefined;
  const module: { default: Command } = await import(`./commands/${file}.ts`);
  return module.default;
}

export function commandName(path: string[]): string {
  return ["rimz", ...path].join(" ");
}

import parser from "yargs-parser";
import { oneOf, RimzError, suggest } from "../base/errors.ts";
import type { Command, Flag } from "./command.ts";
import { type Format, FORMATS } from "./output.ts";

export const COMMON_FLAGS = {
  root: { describe: "Use the repository at this path, and its room", value: "DIR", complete: "path" },
  host: { describe: "Run the command on another machine, through your ssh", value: "SSH-HOST" },
  json: { describe: "Print the result as JSON, and never prompt" },
  format: { describe: "Print the result as text, json or toon", value: "FORMAT", complete: FORMATS },
  help: { describe: "Show this help", alias: "h" },
} as const satisfies Record<string, Flag>;

const formatNamed = (name = "") => oneOf(FORMATS, name, "format", "--format");

export interface CommonFlags {
  words: string[];
  format: Format;
  help: boolean;
  /** These two are empty if their value is missing. */
  root?: string;
  host?: string;
}

/** Takes out the flags that every command has, wherever they stand before `--`. */
export function takeCommonFlags(argv: string[]): CommonFlags {
  const common: CommonFlags = { words: [], format: "text", help: false };
  const queue = [...argv];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (word === "--") common.words.push(word, ...queue.splice(0));
    else if (word === "--json") common.format = "json";
    else if (word === "--help" || word === "-h") common.help = true;
    else if (word === "--format") common.format = formatNamed(queue.shift());
    else if (word.startsWith("--format=")) common.format = formatNamed(word.slice("--format=".length));
    else if (word === "--root") common.root = queue[0]?.startsWith("-") ? "" : (queue.shift() ?? "");
    else if (word.startsWith("--root=")) common.root = word.slice("--root=".length);
    else if (word === "--host") common.host = queue[0]?.startsWith("-") ? "" : (queue.shift() ?? "");
    else if (word.startsWith("--host=")) common.host = word.slice("--host=".length);
    else common.words.push(word);
  }
  return common;
}

/**
 * The parser reads meaning into values: it makes numbers of `007`, lets a switch swallow `true`, strips quotes and
 * takes `- a list` for flags. This mark, which no real argument can hold, carries users' text past all that.
 */
const TEXT_MARK = "\0";

export function parseArguments(name: string, command: Command, words: string[]) {
  const flags = command.flags ?? {};
  const refuse = (message: string, hint = `see \`${name} --help\``) => new RimzError("USAGE", message, hint);
  const names = Object.keys(flags);
  const aliases = Object.fromEntries(
    Object.entries(flags).flatMap(([flag, { alias }]) => (alias ? [[alias, flag]] : [])),
  );
  const divider = words.includes("--") ? words.indexOf("--") : words.length;
  const afterDivider = words.slice(divider + 1);

  const parsed = parser(
    words.slice(0, divider).map((word) => markText(word, flags)),
    {
      alias: aliases,
      string: names.filter((flag) => flags[flag]?.value),
      boolean: names.filter((flag) => !flags[flag]?.value),
      configuration: {
        "boolean-negation": false,
        "camel-case-expansion": false,
        "dot-notation": false,
        "duplicate-arguments-array": false,
      },
    },
  );

  const unknown = Object.keys(parsed).find(
    (key) => key !== "_" && !names.includes(key) && !Object.hasOwn(aliases, key),
  );
  if (unknown !== undefined) {
    const known = [...names, ...Object.keys(COMMON_FLAGS)].map((flag) => `--${flag}`);
    const written = unknown.length === 1 ? `-${unknown}` : `--${unknown}`;
    throw refuse(`unknown flag ${written}`, suggest(written, known, `see \`${name} --help\``));
  }

  const flagValues = Object.entries(flags).map(([flag, { value, bare }]) => {
    const given: unknown = parsed[flag];
    if (!value) return [flag, given === true];
    if (given === "" && !bare) throw refuse(`--${flag} needs a value: --${flag} ${value}`);
    return [flag, given === "" || (given === undefined ? undefined : unmark(given))];
  });

  const positionals = [...parsed._.map(unmark), ...(command.passthrough ? [] : afterDivider)];
  const argValues = Object.entries(command.args ?? {}).map(([arg, { takes }]) => {
    if (!takes && positionals.length === 0) throw refuse(`\`${name}\` needs ${arg.toUpperCase()}`);
    return [arg, takes === "many" ? positionals.splice(0) : positionals.shift()];
  });
  if (positionals.length > 0)
    throw refuse(
      `unexpected argument \`${positionals[0]}\``,
      `quote text that has spaces in it; see \`${name} --help\``,
    );

  return {
    args: Object.fromEntries(argValues),
    flags: Object.fromEntries(flagValues),
    passthrough: command.passthrough ? afterDivider : [],
  };
}

function markText(word: string, flags: Record<string, Flag>): string {
  const [, flag = "", value] = /^--([\w-]+)=(.*)$/s.exec(word) ?? [];
  if (value !== undefined && flags[flag]?.value) return `--${flag}=${TEXT_MARK}${value}`;
  return /^--?[a-z][\w-]*(=\S*)?$/i.test(word) ? word : TEXT_MARK + word;
}

function unmark(value: unknown): string {
  return String(value).replace(TEXT_MARK, "");
}

// Writes the files that are derived from the code. With --check it only fails if one is out of date.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { parse } from "smol-toml";
import { EXIT_CODES } from "../src/base/errors.ts";
import { COMMON_FLAGS } from "../src/cli/arguments.ts";
import type { Flag } from "../src/cli/command.ts";
import { flagUsage, usageOf } from "../src/cli/help.ts";
import { commandName, loadCommand, subcommandsOf } from "../src/cli/routes.ts";
import { inline } from "../src/config/edit.ts";
import { ConfigSchema } from "../src/config/load.ts";
import { type Shape, unwrap } from "../src/config/shape.ts";
import { keyLabel, ROOM_COMMANDS } from "../src/config/tables/room-keys.ts";
import { SCROLL_KEYS } from "../src/room/view/controls/scroll-keys.ts";
import { MANAGERS, SHIM_SETTINGS } from "../src/worktree/sync/managers.ts";
import { commandFiles } from "./sources.ts";

Object.assign(globalThis, { COMMAND_FILES: commandFiles().join(" ") });

const GENERATED = "<!-- Written by `npm run docs`. Change the code, not this file. -->";

const markdownTable = (headings: string[], rows: string[][]) =>
  [headings, headings.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

const flagRows = (flags: Record<string, Flag> = {}) =>
  Object.entries(flags).map(([name, flag]) => [
    `\`${flag.alias ? `-${flag.alias}, ` : ""}--${flagUsage(name, flag)}\``,
    flag.describe,
  ]);

async function describeCommand(path: string[]): Promise<string[]> {
  const command = await loadCommand(path);
  if (command?.hidden) return [];
  const rows = [
    ...Object.entries(command?.args ?? {}).map(([name, arg]) => [`\`${name.toUpperCase()}\``, arg.describe]),
    ...flagRows(command?.flags),
  ];
  const examples = command?.examples?.map(([line, effect]) => `${line}  # ${effect}`) ?? [];
  const own = [
    `${path.length > 1 ? "###" : "##"} ${commandName(path)}`,
    command && `\`${usageOf(path, command)}\``,
    command && `${[command.group, command.summary].filter(Boolean).join(". ")}.`,
    rows.length > 0 && markdownTable(["Argument", "Meaning"], rows),
    examples.length > 0 && ["```sh", ...examples, "```"].join("\n"),
  ];
  const below = await Promise.all(subcommandsOf(path).map((name) => describeCommand([...path, name])));
  return [...own.filter((part) => typeof part === "string"), ...below.flat()];
}

interface Section {
  header: string;
  description: string;
  /** Its header holds a name of the user's choosing. */
  isTemplate: boolean;
  keys: [name: string, shape: Shape][];
}

function sectionsOf(path: string[], shape: Shape, description = shape.description ?? "", isArray = false): Section[] {
  const { entries, value, item } = unwrap(shape);
  if (value && unwrap(value).entries) return sectionsOf([...path, "NAME"], value, description);
  if (item && unwrap(item).entries) return sectionsOf(path, item, description, true);
  if (!entries) return [];
  const inner = Object.entries(entries).map(([name, entry]) => ({
    name,
    entry,
    sections: sectionsOf([...path, name], entry),
  }));
  const keys = inner
    .filter(({ sections }) => sections.length === 0)
    .map(({ name, entry }): [string, Shape] => [name, entry]);
  const header = isArray ? `[[${path.join(".")}]]` : `[${path.join(".")}]`;
  const own = keys.length > 0 ? [{ header, description, isTemplate: path.includes("NAME"), keys }] : [];
  return [...own, ...inner.flatMap(({ sections }) => sections)];
}

const defaultOf = (shape: Shape) =>
  shape.default === undefined ? undefined : inline(shape.default).replace("{  }", "{}");

function configReference(sections: Section[]): string[] {
  return sections.flatMap(({ header, description, keys }) => [
    `## \`${header}\``,
    description,
    markdownTable(
      ["Key", "Default", "Meaning"],
      keys.map(([name, shape]) => [
        `\`${name}\``,
        defaultOf(shape) ? `\`${defaultOf(shape)}\`` : "",
        shape.description ?? "",
      ]),
    ),
  ]);
}

function defaultConfig(sections: Section[]): string[] {
  return sections
    .filter(({ isTemplate }) => !isTemplate)
    .map(({ header, description, keys }) => {
      const lines = keys.map(([name, shape]) =>
        // A table of the user's own keys gets a header, since an inline one could not be added to.
        unwrap(shape).value
          ? `## ${shape.description}\n# ${header.slice(0, -1)}.${name}]`
          : `## ${shape.description}\n# ${name} = ${defaultOf(shape) ?? '""'}`,
      );
      return [`## ${description}\n${header}`, ...lines].join("\n\n");
    });
}

const asCode = (texts: readonly string[]) => texts.map((text) => `\`${text}\``).join(", ");

const EXIT_MEANINGS = [
  "Done",
  "It failed at run time",
  "The command or a setting is wrong",
  "There is no such tree, branch, pull request, handle, template or program",
  "A fetch, a push or a login failed",
  "A conflict or a refusal",
  "`message --wait` found the agent blocked",
];

const TABLES: Record<string, string> = {
  keys: markdownTable(
    ["Keys", "What they do", "Name"],
    Object.entries(ROOM_COMMANDS).map(([name, { keys, does }]) => [asCode(keys), does, asCode([name])]),
  ),
  "scroll keys": markdownTable(
    ["Keys", "Where they go, or what they do"],
    SCROLL_KEYS.map(({ keys, does }) => [asCode(keys.map(keyLabel)), does]),
  ),
  layouts: markdownTable(
    ["Name", "Layout", "About"],
    readdirSync("layouts").map((file) => {
      const { layout = "", description = "" } = parse(readFileSync(`layouts/${file}`, "utf8")) as Record<
        string,
        string
      >;
      return [asCode([basename(file, ".toml")]), asCode([layout]), description];
    }),
  ),
  "exit codes": markdownTable(
    ["Exit", "Meaning", "`error.code`"],
    EXIT_MEANINGS.map((meaning, exit) => [
      String(exit),
      meaning,
      asCode(Object.entries(EXIT_CODES).flatMap(([code, number]) => (number === exit ? code : []))),
    ]),
  ),
  installs: markdownTable(
    ["Lockfile", "Command"],
    MANAGERS.map((manager) => [
      asCode(manager.lockfiles),
      asCode([[manager.program, ...manager.install(Buffer.of())].join(" ")]),
    ]),
  ),
  "guarded installs": markdownTable(
    ["Command", "Not run if the pull request changes"],
    [
      ["Any", asCode(SHIM_SETTINGS)],
      ...MANAGERS.flatMap(({ program, guarded }) =>
        guarded ? [[asCode(guarded.runs.map((args) => [program, ...args].join(" "))), asCode(guarded.settings)]] : [],
      ),
    ],
  ),
};

/** A written page, with the tables between its markers brought up to date. */
const withTables = (path: string) => [
  readFileSync(path, "utf8")
    .replace(/(<!-- generated: (.*) -->\n)[^]*?(?=<!-- end -->)/g, (_, marker: string, name: string) => {
      return `${marker}\n${TABLES[name]}\n\n`;
    })
    .trimEnd(),
];

const sections = sectionsOf([], ConfigSchema);
const files = {
  "docs/reference/commands.md": [
    GENERATED,
    "# Commands",
    "`ls` stands for `list` and `rm` for `remove`. [Scripting](scripting.md) has the exit codes and JSON. Every command takes:",
    markdownTable(["Flag", "Meaning"], flagRows(COMMON_FLAGS)),
    ...(await describeCommand([])),
  ],
  "docs/reference/config.md": [
    GENERATED,
    "# Configuration",
    "These are all the keys. [Settings](settings.md) says which files hold them, and how to change them.",
    ...configReference(sections),
  ],
  ...Object.fromEntries(
    ["agents", "dependencies", "room", "scripting"]
      .map((name) => `docs/reference/${name}.md`)
      .map((path) => [path, withTables(path)]),
  ),
  "config/config.toml": [
    "## rimz's settings, at their defaults. Take the # from the front of a key to change it.\n## Kinds, profiles and teams have tables of their own, such as [agents.profiles.NAME]: see docs/reference/config.md.",
    ...defaultConfig(sections),
  ],
};

for (const [path, parts] of Object.entries(files)) {
  const text = `${parts.join("\n\n")}\n`;
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date: run \`npm run docs\``);
    process.exitCode = 1;
  }
}

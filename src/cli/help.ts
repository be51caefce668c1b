import yargs from "yargs";
import { COMMON_FLAGS } from "./arguments.ts";
import type { Command, Flag } from "./command.ts";
import { commandName, loadCommand, subcommandsOf } from "./routes.ts";

/** The help page of the command or group at `path`. */
export async function helpFor(path: string[]): Promise<string> {
  const command = await loadCommand(path);
  const subcommands = await describeSubcommands(path);
  const usage = [command && usageOf(path, command), subcommands.length > 0 && `${commandName(path)} COMMAND`].filter(
    Boolean,
  );
  const args = Object.entries(command?.args ?? {}).map(([name, { describe }]) => `${name.toUpperCase()}: ${describe}`);
  const intro = [
    `Usage: ${usage.join("\n   or: ")}`,
    command?.group,
    command?.summary,
    args.length > 0 && args.join("\n"),
  ];

  const page = yargs([])
    .scriptName("")
    .locale("en")
    .help(false)
    .version(false)
    .wrap(Math.min(process.stdout.columns || 100, 120))
    .usage(intro.filter(Boolean).join("\n\n"))
    .example(command?.examples ?? []);
  for (const { name, summary } of subcommands) page.command(name, summary);
  for (const [name, flag] of Object.entries<Flag>({ ...command?.flags, ...COMMON_FLAGS })) {
    page.option(flagUsage(name, flag), { describe: flag.describe, ...(flag.alias && { alias: flag.alias }) });
  }
  return page.getHelp();
}

async function describeSubcommands(path: string[]): Promise<{ name: string; summary: string }[]> {
  const described = subcommandsOf(path).map(async (name) => {
    const command = await loadCommand([...path, name]);
    return command?.hidden
      ? []
      : [{ name, summary: command?.group ?? command?.summary ?? subcommandsOf([...path, name]).join(", ") }];
  });
  return (await Promise.all(described)).flat();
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

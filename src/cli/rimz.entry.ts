import manifest from "../../package.json" with { type: "json" };
import { EXIT_CODES, hasCode, RimzError, toRimzError } from "../base/errors.ts";
import { setRoot, workingFolder } from "../base/working-folder.ts";
import { parseArguments, takeCommonFlags } from "./arguments.ts";
import { ConsoleReporter } from "./console-reporter.ts";
import { type Format, printError, printResult, type Result } from "./output.ts";
import { commandName, route, subcommandsOf } from "./routes.ts";

let format: Format = "text";
let reporter: ConsoleReporter | undefined;

// A reader that has seen enough, such as `head`, is no failure. Nor may a lost stderr stop work half-way.
process.stdout.on("error", (error) => (hasCode(error, "EPIPE") ? process.exit() : void fail(error)));
process.stderr.on("error", () => {});
process.on("uncaughtException", (error) => void fail(error).finally(() => process.exit()));

main().catch(fail);

async function main(): Promise<void> {
  const common = takeCommonFlags(process.argv.slice(2));
  format = common.format;
  if (common.root === "")
    throw new RimzError("USAGE", "--root needs a value: --root DIR", "give the path of a repository");
  if (common.root && common.host === undefined) setRoot(common.root);
  reporter = new ConsoleReporter(format);
  const result: Result =
    common.host === undefined
      ? ((await run(common.words, common.help, reporter)) ?? {})
      : { exitCode: await (await import("./host.ts")).runOnHost(common.host, common, reporter) };
  reporter.endProgress();
  reporter.releaseHeldWarnings();
  if (result.exitCode !== undefined) process.exitCode = result.exitCode;
  await printResult(result, format);
  if (result.abandonsRest) process.stdout.write("", () => process.exit());
}

async function run(words: string[], help: boolean, reporter: ConsoleReporter): Promise<Result | void> {
  if (words[0] === "--version" || words[0] === "-V")
    return { data: { version: manifest.version }, text: manifest.version };
  if (words[0] === "help") return run(words.slice(1), true, reporter);

  const { path, command, rest } = await route(words);
  if (help) return { text: await (await import("./help.ts")).helpFor(path) };
  if (!command)
    throw new RimzError(
      "USAGE",
      `\`${commandName(path)}\` needs a command`,
      `choose one of: ${subcommandsOf(path).join(", ")}`,
    );
  const given = parseArguments(commandName(path), command, rest);
  if (command.progress) reporter.step(command.progress);
  return command.run({
    ...given,
    format,
    reporter,
    open: async (...how) => (await import("../worktree/open.ts")).openContext(workingFolder(), reporter, ...how),
    config: async (how) => (await import("../worktree/open.ts")).configAround(workingFolder(), reporter, how),
  });
}

async function fail(cause: unknown): Promise<void> {
  const error = toRimzError(cause);
  process.exitCode = EXIT_CODES[error.code];
  reporter?.endProgress();
  await printError(error, format, reporter?.takeHeldWarnings() ?? []);
  if (process.env.RIMZ_DEBUG && cause instanceof Error) process.stderr.write(`${cause.stack}\n`);
}

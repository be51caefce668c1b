// The check's command, and a likely one for a project that has none yet.
import { join } from "node:path";
import { RimzError } from "../../base/errors.ts";
import { entryAt, readText } from "../../base/files.ts";
import { shellLine } from "../../base/text.ts";
import { setValue } from "../../config/change.ts";
import { planSeeds } from "../../worktree/seed/plan.ts";
import { locksAt } from "../../worktree/sync/detect.ts";
import type { Context } from "../../worktree/tree/context.ts";

/** The first that fits wins. A file must match the pattern, if there is one. */
const GUESSES: [file: string, command: string, pattern?: RegExp][] = [
  ["justfile", "just test", /^test\b.*:/m],
  ["Makefile", "make test", /^test\s*:/m],
  ["pnpm-lock.yaml", "pnpm test"],
  ["yarn.lock", "yarn test"],
  ["bun.lock", "bun run test"],
  ["package.json", "npm test", /"test"\s*:\s*"(?!echo)/],
  ["Cargo.toml", "cargo test"],
  ["go.mod", "go test ./..."],
  ["uv.lock", "uv run pytest"],
  ["poetry.lock", "poetry run pytest"],
  ["pytest.ini", "pytest"],
  ["pyproject.toml", "pytest"],
  ["mix.exs", "mix test"],
  ["gradlew", "./gradlew test"],
  ["pom.xml", "mvn test"],
  ["Rakefile", "bundle exec rake test"],
];

/** The context with a command to check by. With none set, the user is offered a guess, which is then saved. */
export async function withCheckCommand(context: Context, { orElse = "", mayAsk = true } = {}): Promise<Context> {
  const { repo, config, reporter } = context;
  if (config.check.command) return context;
  const command = await guessCommand(context);
  if (
    command &&
    mayAsk &&
    (await reporter.confirm?.(`No check is set. Save \`${command}\` as this repository's, and go on?`))
  ) {
    await setValue("check.command", command, repo);
    return { ...context, config: { ...config, check: { ...config.check, command } } };
  }
  const set = shellLine(["rimz", "config", "set", "--repo", "check.command", command ?? "YOUR TEST COMMAND"]);
  throw new RimzError("USAGE", "this repository has no check.command", `set one: ${set}${orElse}`);
}

async function guessCommand(context: Context): Promise<string | undefined> {
  const { repo, config } = context;
  const { source, links } = await planSeeds(context);
  const holds = (file: string, pattern = /^/) =>
    entryAt(join(source, file))?.isFile() && pattern.test(readText(join(source, file)) ?? "");
  const [, command] = GUESSES.find(([file, , pattern]) => holds(file, pattern)) ?? [];
  if (command !== "npm test" || !holds("package.json", /ependencies"/)) return command;
  // Many libraries commit no lockfile, and so nothing would install what their tests need.
  const isLocked = (await locksAt(repo, "HEAD")).some(({ manager }) => manager.ecosystem === "node");
  const isProvided = isLocked || config.agents.worktree.hooks.created || links.includes("node_modules");
  return isProvided ? command : `npm install --no-package-lock && ${command}`;
}

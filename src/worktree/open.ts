import type { Reporter } from "../base/reporter.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import type { Context } from "./context.ts";
import { recoverToChange, recoverToRead } from "./recovery.ts";
// The way into a repository for every command, which is what makes each of them recover first.

/** `read` is for a command that only reads, and for any dry run. */
export type Purpose = "read" | "change";

export const purposeOf = (dryRun: boolean | undefined): Purpose => (dryRun ? "read" : "change");

/** The context for the repository around `directory`. `lenient` goes on when the config is broken. */
export async function openContext(
  directory: string,
  reporter: Reporter,
  purpose: Purpose,
  { lenient = false } = {},
): Promise<Context> {
  const { loadConfig, loadConfigOrDefaults } = await import("../config/load.ts");
  const [repo, config] = await Promise.all([
    openRepository(directory),
    (lenient ? loadConfigOrDefaults : loadConfig)(reporter),
  ]);
  return recovered({ repo, config, reporter }, purpose);
}

/** For a command on which no setting bears, and which is spared the time of loading them. */
export async function openToRead(directory: string, reporter: Reporter): Promise<Repository> {
  const repo = await openRepository(directory);
  await recoverToRead({ repo, reporter });
  return repo;
}

export async function recovered(context: Context, purpose: Purpose): Promise<Context> {
  await (purpose === "read" ? recoverToRead(context) : recoverToChange(context));
  return context;
}

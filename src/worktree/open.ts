// The way into a repository for every command, which is what makes each of them recover first.
import { accessSync, constants } from "node:fs";
import { hasCode, RimzError } from "../base/errors.ts";
import { entryAt } from "../base/files.ts";
import type { Reporter } from "../base/reporter.ts";
import { shellLine } from "../base/text.ts";
import type { Config } from "../config/load.ts";
import { findRepository, openRepository, type Repository } from "../git/repository.ts";
import { recoverToChange, recoverToRead } from "./recovery.ts";
import { type Context, statePath } from "./tree/context.ts";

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
  const [repo, { loadConfig, loadConfigOrDefaults }] = await Promise.all([
    openRepository(directory),
    import("../config/load.ts"),
  ]);
  const config = await (lenient ? loadConfigOrDefaults : loadConfig)(repo, reporter);
  return recovered({ repo, config, reporter }, purpose);
}

/** The settings in force in `directory`, for a command that needs no repository. */
export async function configAround(directory: string, reporter: Reporter, { lenient = false } = {}): Promise<Config> {
  const [repo, { loadConfig, loadConfigOrDefaults }] = await Promise.all([
    findRepository(directory),
    import("../config/load.ts"),
  ]);
  return (lenient ? loadConfigOrDefaults : loadConfig)(repo, reporter);
}

/** For a command on which no setting bears, and which is spared the time of loading them. */
export async function openToRead(directory: string, reporter: Reporter): Promise<Repository> {
  const repo = await openRepository(directory);
  requireUnclaimed(repo);
  await recoverToRead({ repo, reporter });
  return repo;
}

export async function recovered(context: Context, purpose: Purpose): Promise<Context> {
  requireUnclaimed(context.repo);
  await (purpose === "read" ? recoverToRead(context) : recoverToChange(context));
  return context;
}

/** rimz's records are private, since they hold seeds and uncommitted work, so a repository has one user of rimz. */
export function requireUnclaimed(repo: Repository): void {
  const folder = statePath(repo);
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
  } catch (error) {
    if (!hasCode(error, "EACCES")) return;
    throw new RimzError(
      "ERROR",
      `another user (uid ${entryAt(folder)?.uid}) uses rimz in ${repo.root}, and its records there are private`,
      `work in a clone of your own; if that was you under sudo, run \`${shellLine(["sudo", "chown", "-R", String(process.getuid?.()), repo.commonDir])}\``,
    );
  }
}

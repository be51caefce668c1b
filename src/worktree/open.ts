import { entryAt, namesIn } from "../base/files.ts";
import type { Reporter } from "../base/reporter.ts";
import { loadConfig, loadConfigOrDefaults } from "../config/load.ts";
import { openRepository } from "../git/repository.ts";
import { type Context, statePath } from "./context.ts";

/** The context for the repository around `directory`. `lenient` goes on with the defaults when the config is broken. */
export async function openContext(directory: string, reporter: Reporter, { lenient = false } = {}): Promise<Context> {
  const [repo, config] = await Promise.all([
    openRepository(directory),
    (lenient ? loadConfigOrDefaults : loadConfig)(reporter),
  ]);
  const context = { repo, config, reporter };
  if (namesIn(statePath(repo, "removing")).length > 0)
    await (await import("./removal-steps.ts")).recoverRemovals(context);
  if (entryAt(statePath(repo, "merge.json"))) await (await import("./merge/journal.ts")).recoverMerge(context);
  return context;
}

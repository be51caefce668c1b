// What the commands that change a setting have in common.
import { toRimzError } from "../../base/errors.ts";
import { shortPath } from "../../base/paths.ts";
import { workingFolder } from "../../base/working-folder.ts";
import { pathOfKey } from "../../config/change.ts";
import { layerOf } from "../../config/load.ts";
import type { Repository } from "../../git/repository.ts";
import { openToRead } from "../../worktree/open.ts";
import type { Invocation } from "../command.ts";

export const REPO_FLAG = { describe: "Your own settings for this repository, instead of the machine's" } as const;

type Change = Invocation<{}, { repo: typeof REPO_FLAG }>;

export async function repositoryToChange({ flags, reporter }: Change): Promise<Repository | undefined> {
  return flags.repo ? openToRead(workingFolder(), reporter) : undefined;
}

/** The change is made by now, so a fault elsewhere in the settings is only a warning too. */
export async function warnIfOverruled({ flags, config, reporter }: Change, key: string): Promise<void> {
  try {
    const layer = layerOf(await config(), pathOfKey(key));
    if (!flags.repo && layer && layer.name !== "machine")
      reporter.warn(`in this repository ${key} still comes from ${shortPath(layer.path)}; --repo outranks that`);
  } catch (error) {
    reporter.warn(toRimzError(error).message);
  }
}

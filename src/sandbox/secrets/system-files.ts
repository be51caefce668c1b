// The secrets in folders that a sandbox shows whole, such as /etc.
import { lstatSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { ensureText } from "../../base/files.ts";
import { digest } from "../../base/text.ts";
import { CheckoutGit } from "../../git/checkout.ts";
import { formatSettings } from "../../git/config.ts";
import { type Mount, readable } from "../mounts.ts";
import type { TreePaths } from "../paths.ts";
import { withoutSecrets } from "./git-settings.ts";

/** What in `folder` is closed to other users. Root owns it, so a sandbox of root's could read it with no capability. */
export function privateEntriesIn(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || stats.isSymbolicLink()) return [];
    if (!(stats.mode & 0o004)) return path;
    return stats.isDirectory() ? privateEntriesIn(path) : [];
  });
}

/** A copy without secrets, written in `folder`, for each file of git's config that has any, such as /etc/gitconfig. */
export async function gitConfigCovers(tree: TreePaths, folder: string): Promise<Mount[]> {
  const files = await CheckoutGit.of(tree).userSettingsByFile();
  return [...files].flatMap(([file, settings]) => {
    const harmless = withoutSecrets(settings);
    if (isDeepStrictEqual(harmless, settings)) return [];
    const copy = join(folder, `gitconfig-${digest(file)}`);
    ensureText(copy, formatSettings(harmless), { mode: 0o600 });
    return readable(copy, realpathSync(file));
  });
}

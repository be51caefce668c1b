// Git looks for a relative `core.hooksPath` in each checkout, and silently runs no hook where it is missing. Husky and
// its like generate that folder and have git ignore it.
import { basename, dirname, join, relative, resolve } from "node:path";
import { CheckoutGit } from "../../git/checkout.ts";
import { valueOf } from "../../git/config.ts";
import { HOOK_EVENTS } from "../../git/hooks.ts";
import { isEnvFile } from "./env-files.ts";
import { confinedPath } from "./manifest.ts";

export const isGitHook = (path: string) => HOOK_EVENTS.includes(basename(path));

/** The ignored files that the hooks of `source` need. */
export async function ignoredHookFiles(source: string): Promise<string[]> {
  const git = CheckoutGit.at(source);
  const setting = git && valueOf(await git.userSettings(), "core.hookspath");
  if (!setting || confinedPath(source, setting) !== resolve(source, setting)) return [];
  const folder = relative(source, join(source, setting));
  const args = ["ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", `:(literal)${folder}/`];
  const files = (await git.fields(args)).filter((path) => !path.endsWith("/") && !isEnvFile(path));
  // A folder of tracked hooks may hold anything else. Of that, the hooks of Husky up to 8 load only `_`.
  return files.some((path) => dirname(path) === folder && isGitHook(path))
    ? files
    : files.filter((path) => path.startsWith(`${folder}/_/`));
}

// Git runs a filter from the top of the tree, where `sh tidy.sh` or `python -m tidy` would find an agent's own code.
import { join } from "node:path";
import { readText } from "../base/files.ts";
import { privateGitDir } from "./site.ts";

/** As `formatSettings` writes the user's filters into the private repository's config. */
const FILTER_COMMAND = /^\[filter (".*")\]\n\t(?:clean|smudge|process) = "(.*)"$/gm;
const SELF_CONTAINED = /^(\\")?(\/\S*\/)?git-(lfs|crypt)(\\")? /;

/** Config that keeps rimz's own git on the host from running those filters. Empty for a tree that was never confined. */
export function withoutFilters(adminDir: string): Record<string, string> {
  const config = readText(join(privateGitDir(adminDir), "config")) ?? "";
  const settings = [...config.matchAll(FILTER_COMMAND)]
    .filter(([, , command = ""]) => !SELF_CONTAINED.test(command))
    .map(([, quoted = ""]) => quoted.slice(1, -1).replace(/\\(.)/g, "$1"))
    .flatMap((name) => ["clean", "smudge", "process", "required"].map((key) => [`filter.${name}.${key}`, ""]));
  return Object.fromEntries(settings);
}

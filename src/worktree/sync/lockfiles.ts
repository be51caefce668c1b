// The lockfiles of any ecosystem, at any depth. A hook may install from those that sync does not know.
import type { Repository } from "../../git/repository.ts";
import { MANAGERS } from "./managers.ts";

const KNOWN = new Set([...MANAGERS.flatMap(({ lockfiles }) => lockfiles), "go.mod", "Package.resolved"]);
const BY_CONVENTION =
  /[.-]lock(file|\.\w+)?$|(^|\/)(pylock\.[^/]*toml|(requirements\/[^/]*|[^/]*requirements[^/]*)\.txt)$/;
const SOURCE_CODE = /\.([cm]?[jt]sx?|py|rb|rs|go|c|h|sh|md|svg|png)$/;

export function isLockfile(path: string): boolean {
  return KNOWN.has(path.slice(path.lastIndexOf("/") + 1)) || (BY_CONVENTION.test(path) && !SOURCE_CODE.test(path));
}

/** By path: git's id of each lockfile in the commit. */
export async function lockfilesAt({ git }: Repository, commit: string): Promise<Record<string, string>> {
  const lines = await git.fields(["ls-tree", "-r", "-z", "--full-tree", commit]);
  return Object.fromEntries(
    lines.flatMap((line) => {
      const path = line.slice(line.indexOf("\t") + 1);
      return isLockfile(path) ? [[path, line.split(/[ \t]/)[2] ?? ""]] : [];
    }),
  );
}

/** The folder that a known manager fills from this lockfile. */
export function outputOf(path: string): string | undefined {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const output = MANAGERS.find(({ lockfiles }) => lockfiles.includes(path.slice(folder.length)))?.output;
  return output && folder + output;
}

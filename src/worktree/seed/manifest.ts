import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../../base/paths.ts";
import type { Reporter } from "../../base/reporter.ts";

export const INCLUDE_FILE = ".worktreeinclude";
export const LINK_FILE = ".worktreelink";
export const INCLUDE_FLAG = "--include-file";

export const linesOf = (text = "") => text.split(/[\r\n]+/);

/** A manifest's entries, less blank lines, comments and whatever reaches out of the repository. */
export function entriesOf(lines: string[], file: string, reporter: Reporter): string[] {
  return lines.map(trimmed).filter((line) => {
    if (line === "" || line.startsWith("#")) return false;
    const confined = !line.replace(/^!/, "").split("/").includes("..") && !line.startsWith("~/");
    if (!confined) reporter.warn(`${file}: \`${line}\` reaches outside the repository; skipped`);
    return confined;
  });
}

/** An entry as a plain path from the root. */
export function fromRoot(entry: string): string {
  return entry
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .join("/");
}

/** Where `path` really is, if that is inside `source` and outside its git directory. */
export function confinedPath(source: string, path: string): string | undefined {
  try {
    const real = realpathSync(join(source, path));
    return real !== source && isConfinedTo(source, real) ? real : undefined;
  } catch {
    return undefined;
  }
}

export function isConfinedTo(source: string, file: string): boolean {
  return isInside(source, file) && !relative(source, file).split("/").includes(".git");
}

/** As in gitignore, a backslash keeps a last space. */
function trimmed(line: string): string {
  const text = line.trim();
  return text.endsWith("\\") && line.endsWith(" ") ? `${text} ` : text;
}

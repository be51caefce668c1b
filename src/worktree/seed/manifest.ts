import { join } from "node:path";
import { readText } from "../../base/files.ts";
import type { Reporter } from "../../base/reporter.ts";

export const INCLUDE_FILE = ".worktreeinclude";
export const LINK_FILE = ".worktreelink";

/** A manifest's entries, less blank lines, comments and whatever reaches out of the repository. */
export function readManifest(source: string, file: string, reporter: Reporter): string[] {
  const lines = (readText(join(source, file)) ?? "").split(/[\r\n]+/).map((line) => line.trim());
  return lines.filter((line) => {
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

import { resolve } from "node:path";
import type { Git } from "./run.ts";

export type Setting = [key: string, value: string];

/** The settings whose keys match `pattern`, in the order in which git reads them. */
export async function readConfig(git: Git, pattern: string, ...flags: string[]): Promise<Setting[]> {
  return parseSettings((await git.ask(["config", ...flags, "-z", "--get-regexp", pattern])) ?? "");
}

/** Every setting that comes from a file, by that file. `directory` is where `git` runs. */
export async function readConfigByFile(git: Git, directory: string): Promise<Map<string, Setting[]>> {
  const listing = (await git.ask(["config", "-z", "--show-origin", "--list"])) ?? "";
  const files = new Map<string, Setting[]>();
  for (const [, origin = "", entry = ""] of listing.matchAll(/([^\0]*)\0([^\0]*\0)/g)) {
    if (!origin.startsWith("file:")) continue;
    const file = resolve(directory, origin.slice("file:".length));
    files.set(file, [...(files.get(file) ?? []), ...parseSettings(entry)]);
  }
  return files;
}

export function valueOf(settings: Setting[], wanted: string): string | undefined {
  return settings.findLast(([key]) => key === wanted)?.[1];
}

/** Reads the output of `git config --list -z`. A key with no value is true. */
export function parseSettings(listing: Buffer | string): Setting[] {
  return listing
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((entry) => {
      const [key = "", value = "true"] = entry.split(/\n(.*)/s);
      return [key, value];
    });
}

/** The text of a git config file. */
export function formatSettings(settings: Setting[]): string {
  const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings
    .map(([key, value]) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
      return `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n\t${name} = ${quote(value)}\n`;
    })
    .join("");
}

import type { Git } from "./run.ts";

export type Setting = [key: string, value: string];

/** The settings whose keys match `pattern`, in the order in which git reads them. */
export async function readConfig(git: Git, pattern: string, ...flags: string[]): Promise<Setting[]> {
  return parseSettings((await git.ask(["config", ...flags, "-z", "--get-regexp", pattern])) ?? "");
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

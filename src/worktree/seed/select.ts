// Chooses the untracked files that the rules name, entering only folders that could hold one.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import type { FolderTest } from "../tree/regenerable.ts";
import { compileRules, type Rule, type Syntax } from "./rules.ts";

export interface Search {
  source: string;
  /** What `git ls-files --others --directory` lists: files, and whole folders with a trailing slash. */
  untracked: string[];
  /** Paths that are neither chosen nor entered, such as linked ones. */
  skipped: Set<string>;
  isRegenerable: FolderTest;
}

export interface Selection {
  /** Each chosen file or link, with the lines that ask for it. */
  files: Map<string, string[]>;
  /** Lines that matched nothing. */
  idle: string[];
  unreadable: string[];
  /** Chosen folders that are repositories of their own. */
  clones: string[];
}

export function selectFiles(
  lines: string[],
  syntax: Syntax,
  { source, untracked, skipped, isRegenerable }: Search,
): Selection {
  const rules = lines.flatMap((line) => compileRules(line, syntax));
  const wanted = rules.filter((rule) => !rule.negated);
  const idle = new Set(wanted.map(({ line }) => line));
  const files = new Map<string, string[]>();
  const unreadable: string[] = [];
  const clones: string[] = [];
  const rulesByFolder = new Map<string, Rule[]>([[".", []]]);

  for (const entry of untracked) visit(entry.replace(/\/$/, ""), entry.endsWith("/"));
  return { files, idle: [...idle], unreadable, clones };

  function visit(path: string, isFolder: boolean): void {
    const matching = rulesFor(path, isFolder);
    if (skipped.has(path)) return;
    // Git would not let a `!` take anything out of a matched folder, but that is what people write it for.
    const chosen = matching.at(-1)?.negated === false;
    if (!isFolder && chosen)
      files.set(
        path,
        matching.map(({ line }) => line),
      );
    if (!isFolder || !(chosen || mayHoldMatch(path))) return;
    try {
      const entries = readdirSync(join(source, path), { withFileTypes: true });
      const dotGit = entries.some(({ name }) => name === ".git") ? entryAt(join(source, path, ".git")) : undefined;
      // uv and others drop an empty `.git` file into their caches.
      const isCheckout = dotGit && (!dotGit.isFile() || dotGit.size > 0);
      if (isCheckout && chosen && dotGit.isDirectory()) clones.push(path);
      if (isCheckout && (chosen || !wanted.some((rule) => rule.spellsOut(path)))) return;
      for (const entry of entries) if (entry.name !== ".git") visit(`${path}/${entry.name}`, entry.isDirectory());
    } catch {
      if (chosen) unreadable.push(path);
    }
  }

  /** The rules that match the path or a folder above it, in their order. */
  function rulesFor(path: string, isFolder: boolean): Rule[] {
    const known = isFolder && rulesByFolder.get(path);
    if (known) return known;
    const inherited = rulesFor(dirname(path), true);
    const matching = rules.filter((rule) => inherited.includes(rule) || rule.matches(path, isFolder));
    for (const { line } of matching) idle.delete(line);
    if (isFolder) rulesByFolder.set(path, matching);
    return matching;
  }

  /** `**` does not wander into installed packages or build output. */
  function mayHoldMatch(folder: string): boolean {
    const reaches = wanted.map((rule) => rule.reach(folder));
    return reaches.includes("named") || (reaches.includes("wild") && !isRegenerable(source, folder));
  }
}

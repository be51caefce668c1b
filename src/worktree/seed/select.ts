// Chooses the untracked files that the rules name, entering only folders that could hold one.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import type { FolderTest } from "../tree/regenerable.ts";
import { compileRule, type Rule, type Syntax } from "./rules.ts";

export interface Search {
  source: string;
  /** What `git ls-files --others --directory` lists: files, and whole folders with a trailing slash. */
  untracked: string[];
  /** Folders that are never entered, such as linked ones. */
  skipped: Set<string>;
  isRegenerable: FolderTest;
  /** Gives up after looking at this many entries. */
  budget?: number;
}

export interface Selection {
  /** Each chosen file or link, with the line that chose it. */
  files: Map<string, string>;
  /** Lines that matched nothing. */
  idle: string[];
  unreadable: string[];
}

export function selectFiles(
  lines: string[],
  syntax: Syntax,
  { source, untracked, skipped, isRegenerable, budget = Infinity }: Search,
): Selection {
  const rules = lines.map((line) => compileRule(line, syntax));
  const wanted = rules.filter((rule) => !rule.negated);
  const used = new Set<Rule>();
  const files = new Map<string, string>();
  const unreadable: string[] = [];
  const folderVerdicts = new Map<string, Rule | undefined>([[".", undefined]]);

  for (const entry of untracked) visit(entry.replace(/\/$/, ""), entry.endsWith("/"));
  return { files, idle: wanted.filter((rule) => !used.has(rule)).map((rule) => rule.line), unreadable };

  function visit(path: string, isFolder: boolean): void {
    if (budget-- <= 0 || skipped.has(path)) return;
    const rule = decidingRule(path, isFolder);
    const chosen = rule !== undefined && !rule.negated;
    if (!isFolder && chosen) files.set(path, rule.line);
    if (!isFolder || !(chosen || mayHoldMatch(path))) return;
    try {
      for (const entry of readdirSync(join(source, path), { withFileTypes: true })) {
        if (entry.name !== ".git") visit(`${path}/${entry.name}`, entry.isDirectory());
      }
    } catch {
      if (chosen) unreadable.push(path);
    }
  }

  /** The last rule that matches the path or a folder above it. */
  function decidingRule(path: string, isFolder: boolean): Rule | undefined {
    if (isFolder && folderVerdicts.has(path)) return folderVerdicts.get(path);
    const inherited = decidingRule(dirname(path), true);
    const own = rules.filter((rule) => rule.matches(path, isFolder));
    for (const rule of own) used.add(rule);
    // In gitignore, nothing below a matched folder can be taken out again.
    const byGitignore = inherited && !inherited.negated ? inherited : own.at(-1);
    const rule =
      syntax === "gitignore" ? byGitignore : rules.findLast((rule) => rule === inherited || own.includes(rule));
    if (isFolder) folderVerdicts.set(path, rule);
    return rule;
  }

  /** `**` does not wander into installed packages, build output or other checkouts. */
  function mayHoldMatch(folder: string): boolean {
    const reaches = wanted.map((rule) => rule.reach(folder));
    return (
      reaches.includes("named") ||
      (reaches.includes("wild") && !isRegenerable(source, folder) && !entryAt(join(source, folder, ".git")))
    );
  }
}
